import { invalid } from '@toolway/access';

const isContainer = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

function* dropped(given: unknown, kept: unknown, path: string[]): Generator<string> {
  if (!isContainer(given) || !isContainer(kept) || given === kept) return;
  for (const [key, value] of Object.entries(given)) {
    if (Object.hasOwn(kept, key)) yield* dropped(value, kept[key], [...path, key]);
    else if (value !== null) yield [...path, key].join('.');
  }
}

/** A misspelt field must not be dropped in silence: it may be the one that limits access. */
export function refuseUnknownFields(given: unknown, parsed: unknown, ignored: readonly string[] = []): void {
  const fields = [...dropped(given, parsed, [])].filter((field) => !ignored.includes(field));
  if (fields.length > 0) throw invalid(fields.map((field) => ({ field, detail: 'is not a field here' })));
}
