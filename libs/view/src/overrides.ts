import type { Item } from '@toolway/catalog';
import { ALL_OTHERS, type Override } from '@toolway/servers';

/** Finds the override of each of a server's items, by the item's own name or by its name in `publicNames`. */
export function overrideFinder(
  overrides: Record<string, Override>,
  items: readonly Item[],
  publicNames: ReadonlyMap<string, string> | undefined,
): (item: Item) => Override | undefined {
  const own = Object.entries(overrides);
  if (own.length === 0) return () => undefined;
  const second = own.flatMap(([, override]) =>
    override.alsoMatches ? [[override.alsoMatches, override] as const] : [],
  );
  const byName = new Map([...second, ...own]);
  const keys = new Set(items.map(({ key }) => key));

  return ({ key }) => {
    const publicName = publicNames?.get(key);
    const first = byName.get(key);
    const other = publicName === undefined || keys.has(publicName) ? undefined : byName.get(publicName);
    if (!first || !other) return first ?? other ?? byName.get(ALL_OTHERS);
    return {
      enabled: first.enabled && other.enabled,
      description: first.description ?? other.description,
      readOnly: first.readOnly ?? other.readOnly,
    };
  };
}
