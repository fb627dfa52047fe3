import type { Item } from '../../item.ts';
import { PLUGIN_VALUE } from '../placeholders.ts';
import { hasAny, someEntryHas, someEntryMentions, usualEntries, valuesOf } from '../shapes.ts';
import { policyOf, restricted } from '../tool-policy.ts';
import { clientDialect, type Entries } from './client.ts';
import { bounded, offIf, rulesIn, sanitized } from './lists.ts';

const OFF_LISTS = ['disabledMcpServers', 'disabledMcpjsonServers', 'deniedMcpServers'];

const projectsOf = (root: Item): Item[] => valuesOf(root.peek('projects')).filter(({ isMap }) => isMap);

/** One that several projects define alike is read once. Where they differ, the later gets its folder's name too. */
function entriesOf(root: Item): Entries | undefined {
  const scopes = [root, ...projectsOf(root)].filter((scope) => hasAny(scope, 'mcpServers'));
  if (scopes.length === 0) return undefined;
  const all = scopes.flatMap((scope) => [...scope.get('mcpServers').fields()].map((pair) => [scope, ...pair] as const));
  const written = new Set(all.map(([, name]) => name));
  const entries: Entries = new Map();
  const definitions = new Set<string>();
  const given = new Set<string>();

  for (const [scope, key, entry] of all) {
    const definition = JSON.stringify([key, entry.value]);
    if (definitions.has(definition)) {
      entry.dismiss();
      continue;
    }
    let name = key;
    if (given.has(key)) {
      name = `${key}-${String(scope.key).split(/[\\/]/).findLast(Boolean) ?? 'project'}`;
      if (given.has(name) || written.has(name)) name += `-${given.size}`;
    }
    definitions.add(definition);
    given.add(name);
    entries.set(entry, name);
  }
  return entries;
}

function nameIn(item: Item): string {
  if (!item.isMap) return item.requiredText();
  if (!hasAny(item, 'serverName')) throw item.fault('picks servers by command or address; only "serverName" is read');
  return item.get('serverName').requiredText();
}

export const claudeCode = clientDialect({
  id: 'claude-code',
  name: 'Claude Code',
  recognises: (root) =>
    projectsOf(root).some((project) => hasAny(project, 'mcpServers')) ||
    (hasAny(root, 'mcpServers') &&
      hasAny(root, ...OFF_LISTS, 'allowedMcpServers', 'permissions', 'projects', 'numStartups')) ||
    someEntryHas(root, 'headersHelper', 'alwaysLoad') ||
    usualEntries(root).some((entry) => hasAny(entry.peek('oauth'), 'callbackPort', 'authServerMetadataUrl')) ||
    someEntryMentions(root, PLUGIN_VALUE),
  habits: { timeoutUnit: 'milliseconds' },
  entries: entriesOf,

  policy(root, entries) {
    const listed = [root, ...projectsOf(root)].flatMap((scope) => OFF_LISTS.flatMap((key) => scope.get(key).list()));
    const off = new Map(listed.map((item) => [nameIn(item), item]));
    const allowList = root.get('allowedMcpServers');
    const allowed = allowList.isUnset ? undefined : new Set(allowList.list().map(nameIn));
    const denied = rulesIn(root.get('permissions').get('deny'), false)
      .filter(({ pattern }) => pattern.startsWith('mcp__'))
      // With no tool in it, a rule is about the whole server.
      .map((rule) => (/^mcp__.*(?:__|\*)/.test(rule.pattern) ? rule : { ...rule, pattern: `${rule.pattern}__*` }));
    const rules = bounded(denied, entries);

    return (server, entry) => {
      const name = entry.parent ? String(entry.key) : server.name;
      const listing = off.get(name);
      if (listing && listing.parent?.parent !== root) {
        listing.remark('turns a server off for one project. The hub has no projects, so it is off for all.');
      }
      const isOff = listing !== undefined || allowed?.has(name) === false;
      return restricted(offIf(isOff, server), policyOf(rules, [`mcp__${sanitized(name)}__`]));
    };
  },
});
