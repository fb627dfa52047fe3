// The lists by which a client withholds servers and tools, outside their entries.
import type { ServerFields } from '../../applied-content.ts';
import type { Item } from '../../item.ts';
import type { Rule } from '../tool-policy.ts';
import type { Entries } from './client.ts';

/** Each rule is held against each server. */
const MAX_RULES_TIMES_SERVERS = 200_000;

export const offIf = (isOff: boolean, server: ServerFields): ServerFields =>
  isOff ? { ...server, enabled: false } : server;

/** Takes a single text for a list of one. */
export function rulesIn(list: Item, allows: boolean): Rule[] {
  const items = typeof list.content === 'string' ? [list] : list.list();
  return items.map((item) => ({ item, pattern: item.requiredText(), allows }));
}

export function bounded(rules: Rule[], { size }: Entries): Rule[] {
  const excess = rules[Math.floor(MAX_RULES_TIMES_SERVERS / size)];
  if (excess) throw excess.item.fault(`is one rule too many for a file of ${size} servers`);
  return rules;
}

/** As it stands in the names that clients give to tools. */
export const sanitized = (name: string): string => name.replace(/[^\w-]/g, '_');
