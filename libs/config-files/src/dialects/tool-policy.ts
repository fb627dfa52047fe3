import { ALL_OTHERS } from '@toolway/servers';
import type { ServerFields } from '../applied-content.ts';
import type { Item } from '../item.ts';

/** Which tools of a server are on, by their own names. `*` stands for those that it does not name. */
export type ToolPolicy = ReadonlyMap<string, boolean>;

/** A line of a client's list of tools. Its pattern may hold wildcards. */
export interface Rule {
  item: Item;
  pattern: string;
  allows: boolean;
}

const ALLOW_LISTS = ['tools', 'includeTools', 'enabled_tools'];
const WILDCARD = /[*?[]/;

export const denying = (names: readonly string[]): ToolPolicy => new Map(names.map((name) => [name, false]));

/** One for each allow-list of a server's entry. */
export const allowListsOf = (entry: Item): ToolPolicy[] =>
  ALLOW_LISTS.map((key) => entry.get(key))
    .filter((list) => !list.isUnset && (list.key !== 'tools' || list.isList))
    .map((list) => list.texts() ?? [])
    .filter((names) => !names.includes(ALL_OTHERS))
    .map((names) => new Map([[ALL_OTHERS, false], ...names.map((name) => [name, true] as const)]));

/** Only ever turns tools off: what the entry itself withholds stays withheld. */
export function restricted(server: ServerFields, policy: ToolPolicy): ServerFields {
  if (policy.size === 0) return server;
  const own = new Map(Object.entries(server.tools ?? {}));
  const tools = [...new Set([...own.keys(), ...policy.keys()])].map((name) => {
    const isOwnOn = own.get(name)?.enabled ?? own.get(ALL_OTHERS)?.enabled ?? true;
    const enabled = isOwnOn && (policy.get(name) ?? policy.get(ALL_OTHERS) ?? true);
    return [name, { ...own.get(name), enabled }] as const;
  });
  return { ...server, tools: Object.fromEntries(tools) };
}

/** What the rules say of the tools that a client calls by one of `prefixes` and their names. The last rule wins. */
export function policyOf(rules: readonly Rule[], prefixes: readonly string[]): ToolPolicy {
  const policy = new Map<string, boolean>();
  for (const { item, pattern, allows } of rules) {
    const wildcard = pattern.search(WILDCARD);
    if (wildcard < 0) {
      const prefix = prefixes.find((one) => pattern.startsWith(one) && pattern !== one);
      if (prefix !== undefined) policy.set(pattern.slice(prefix.length), allows);
      continue;
    }
    const head = pattern.slice(0, wildcard);
    const coversAll = pattern === `${head}*` && prefixes.some((prefix) => prefix.startsWith(head));
    if (!coversAll) {
      if (!prefixes.some((prefix) => prefix.startsWith(head) || head.startsWith(prefix))) continue;
      // The tools are not known until the server runs, so a pattern is taken in the way that offers least.
      const outcome = allows ? 'it allows no tool' : 'every tool of a server that it may concern is off';
      item.remark(`is a pattern, which the hub does not match, so ${outcome}. Name the tools one by one.`);
      if (allows) continue;
    }
    policy.clear();
    if (!allows) policy.set(ALL_OTHERS, false);
  }
  return policy;
}
