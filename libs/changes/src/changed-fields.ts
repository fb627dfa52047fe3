import { isDeepStrictEqual } from 'node:util';

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The paths at which two definitions differ. A list counts as one value. */
export function changedFields(before: unknown, after: unknown, path: readonly string[] = []): string[] {
  if (!isMap(before) || !isMap(after)) return isDeepStrictEqual(before, after) ? [] : [path.join('.')];
  return Object.keys({ ...before, ...after }).flatMap((key) => changedFields(before[key], after[key], [...path, key]));
}
