import { isHubVariable, type Variables } from '@toolway/environment';
import type { Item } from '../item.ts';

const PLACEHOLDER = /^\$([A-Za-z_]\w*)$|\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^{}]*))?\}/g;

/** For the values that the hub itself uses. Those of a server stay as written until it is launched. */
export function expandedText(
  item: Item,
  variables: Variables,
  isBarred?: (name: string) => boolean,
): string | undefined {
  const valueOf = (name: string): string | undefined => (Object.hasOwn(variables, name) ? variables[name] : undefined);
  const expanded = item.text()?.replace(PLACEHOLDER, (whole, bare?: string, name: string = '', fallback?: string) => {
    if (isBarred?.(bare ?? name)) throw item.fault(`must not use ${bare ?? name}, which is the hub's own variable`);
    if (bare !== undefined) return valueOf(bare) ?? whole;
    const value = valueOf(name);
    if ((value ?? fallback) === undefined) throw item.fault(`needs the variable ${name}, which is not set`);
    return value || (fallback ?? '');
  });
  return expanded?.trim() || undefined;
}

/** For a setting whose value the hub sends to others, and which so must not hold one of its own secrets. */
export const usedText = (item: Item, variables: Variables): string | undefined =>
  expandedText(item, variables, isHubVariable);
