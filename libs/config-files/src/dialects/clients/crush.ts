import { bareVariables, type Rewrite } from '../placeholders.ts';
import { hasAny, textAt, valuesOf, wrapperAt } from '../shapes.ts';
import { clientDialect, entriesIn } from './client.ts';

/** Crush runs what stands in `$(…)`. The usual command there only prints a variable. */
const rewrite: Rewrite = (text, field) => {
  if (field === 'args') return bareVariables(text, field);
  const printed = text.replace(/\$\(echo \$([A-Za-z_]\w*)\)/g, '${$1}');
  return bareVariables(printed.replace(/\$\((?:.*\)|.*)/gs, '${input:output of a command}'), field);
};

export const crush = clientDialect({
  id: 'crush',
  name: 'Crush',
  recognises(root) {
    const wrapper = wrapperAt(root, 'mcp');
    if (!wrapper || hasAny(root, 'mcpServers')) return false;
    if (textAt(root, '$schema').includes('crush')) return true;
    // opencode has the same wrapper, and its deny-lists must not be lost to an entry that was pasted into it.
    const types = valuesOf(wrapper).map((entry) => textAt(entry, 'type'));
    const isTyped = types.length > 0 && types.every((type) => ['stdio', 'http', 'sse'].includes(type));
    return isTyped && !hasAny(root, 'tools', 'permission');
  },
  habits: { timeoutUnit: 'seconds', timeoutFor: 'start', rewrite },
  entries: (root) => entriesIn(wrapperAt(root, 'mcp')),
});
