import type { Item } from '../../item.ts';
import { clientValues, type Rewrite } from '../placeholders.ts';
import { hasAny, isServerEntry, valuesOf, wrapperAt } from '../shapes.ts';
import { policyOf, restricted, type Rule } from '../tool-policy.ts';
import { clientDialect, entriesIn } from './client.ts';
import { bounded, sanitized } from './lists.ts';

const rewrite: Rewrite = (text, field) => clientValues(text.replace(/(?<!\$)\{(?:env|file):[^{}]+\}/g, '$$$&'), field);

/** `permission` is the later form of `tools`, and wins. A tool that it asks about is on offer. */
function rulesOf(root: Item): Rule[] {
  const switches = [...root.get('tools').fields()].map(([pattern, item]) => ({
    item,
    pattern,
    allows: item.ask().boolean() !== false,
  }));
  const permission = root.get('permission');
  const permissions: [string, Item][] =
    typeof permission.content === 'string' ? [['*', permission]] : [...permission.fields()];
  return [
    ...switches,
    ...permissions.flatMap(([pattern, item]) => {
      const action = (item.isMap ? item.ask().get('*') : item.ask()).text();
      return action === undefined ? [] : [{ item, pattern, allows: action !== 'deny' }];
    }),
  ];
}

/** Kilo Code writes the same. */
export const opencode = clientDialect({
  id: 'opencode',
  name: 'opencode',
  recognises(root) {
    const wrapper = wrapperAt(root, 'mcp');
    if (!wrapper || hasAny(root, 'mcpServers')) return false;
    // Gemini CLI keeps settings under the same key.
    const values = valuesOf(wrapper);
    return values.some(isServerEntry) || values.every(({ isMap }) => isMap);
  },
  habits: {
    timeoutUnit: 'milliseconds',
    timeoutFor: 'start',
    // It falls back to SSE.
    typeOf: (spelling) => (spelling === 'remote' ? 'auto' : undefined),
    rewrite,
  },
  entries: (root) => entriesIn(wrapperAt(root, 'mcp')),

  policy(root, entries) {
    const rules = bounded(rulesOf(root), entries);
    return (server) => restricted(server, policyOf(rules, [`${sanitized(server.name)}_`]));
  },
});
