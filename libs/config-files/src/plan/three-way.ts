import { isDeepStrictEqual } from 'node:util';

/** Lists whose items come and go one by one, by field name or path, with what identifies an item. Other lists are one value. */
const KEYED_LISTS = new Map<string, (item: unknown) => string>([
  ['serverIds', String],
  ['groupIds', String],
  ['memberIds', String],
  ['instances', (instance) => (instance as { id: string }).id],
  ['members', (member) => (member as { serverId: string }).serverId],
  ['connection.prompts', (prompt) => (prompt as { name: string }).name],
  ['connection.resources', (resource) => (resource as { uri: string }).uri],
]);
/** Objects that are one value, by path: half of each side would be another description, or a secret in another place. */
const WHOLES = new Set(['connection.openapi.schema', 'connection.openapi.security']);

const isRecord = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Makes in `current` the changes that lead from `base` to `next`, and no others. `undefined` is an absent field. */
export function threeWay(base: unknown, next: unknown, current: unknown, path: readonly string[] = []): unknown {
  if (isDeepStrictEqual(base, next)) return current;
  if (WHOLES.has(path.join('.'))) return next;

  const sides = [base, next, current].filter((side) => side !== undefined);
  const keyOf = KEYED_LISTS.get(path.join('.')) ?? KEYED_LISTS.get(path.at(-1) ?? '');
  if (keyOf && sides.every(Array.isArray)) {
    const byKey = (list: unknown) => new Map(((list ?? []) as unknown[]).map((item) => [keyOf(item), item]));
    const [before, after, merged] = [byKey(base), byKey(next), byKey(current)];
    for (const key of before.keys()) if (!after.has(key)) merged.delete(key);
    for (const [key, item] of after) {
      // An item that was taken out elsewhere comes back whole, and only if the file changed it.
      if (merged.has(key)) merged.set(key, threeWay(before.get(key), item, merged.get(key)));
      else if (!isDeepStrictEqual(before.get(key), item)) merged.set(key, item);
    }
    return [...merged.values()];
  }
  if (current === undefined || !sides.every(isRecord)) return next;

  const fieldsOf = (record: unknown) => new Map<string, unknown>(Object.entries(record ?? {}));
  const [before, after, merged] = [fieldsOf(base), fieldsOf(next), fieldsOf(current)];
  for (const key of new Set([...before.keys(), ...after.keys()])) {
    const value = threeWay(before.get(key), after.get(key), merged.get(key), [...path, key]);
    if (value === undefined) merged.delete(key);
    else merged.set(key, value);
  }
  return next === undefined && merged.size === 0 ? undefined : Object.fromEntries(merged);
}
