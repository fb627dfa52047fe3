import type { Kind } from '@toolway/catalog';
import type { Member } from '@toolway/groups';

const selectors = new WeakMap<readonly string[], ReadonlySet<string>>();

/** Whether a group's member takes in an item of its server. */
export function selects(member: Member, kind: Kind, key: string): boolean {
  const selector = member[kind === 'resourceTemplates' ? 'resources' : kind];
  if (selector === 'all') return true;
  let keys = selectors.get(selector);
  if (!keys) selectors.set(selector, (keys = new Set(selector)));
  return keys.has(key);
}
