import { invalid } from '@toolway/access';

const isContainer = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

function* dropped(given: unknown, kept: unknown, path: string[]): Generator<string> {
  if (!isContainer(given) || !isContainer(kept) || given === kept) return;
  for (const [key, value] of Object.entries(given)) {
    if (Object.hasOwn(kept, key)) yield* dropped(value, kept[key], [...path, key]);
    else if (value !== null) yield [...path, key].join('.');
  }
}

export const NO_FIELD = 'is not a field here';

/**
 * A misspelt field must not be dropped in silence: it may be the one that limits access. `faultOf` lets one pass by
 * giving nothing.
 */
export function refuseUnknownFields(
  given: unknown,
  parsed: unknown,
  faultOf: (field: string) => string | undefined = () => NO_FIELD,
): void {
  const faults = [...dropped(given, parsed, [])].flatMap((field) => {
    const detail = faultOf(field);
    return detail === undefined ? [] : { field, detail };
  });
  if (faults.length > 0) throw invalid(faults);
}
