import type { Item } from '../item.ts';

/** The fields that have a value, as they stand. The schema checks them. */
export function readStated(holder: Item, keys: readonly string[]): object {
  const stated = keys.map((key) => holder.get(key).dismiss()).filter((item) => !item.isUnset);
  return Object.fromEntries(stated.map((item) => [item.key, item.value]));
}
