import { ALL_OTHERS } from '@toolway/servers';
import type { Item } from '../../item.ts';
import { isServerEntry, textAt, valuesOf, wrapperAt } from '../shapes.ts';
import { policyOf, restricted, type Rule } from '../tool-policy.ts';
import { clientDialect, entriesIn } from './client.ts';
import { rulesIn } from './lists.ts';

/** Switches for us, and objects with a switch in them for Hermes. */
const QUESTIONS = ['sampling', 'elicitation'];
/** Hermes offers these through tools of its own, and so has their switches under `tools`. */
const OFFERS = ['prompts', 'resources'];

/** An override of ours is an object or a boolean, so `include` and `exclude` cannot be taken for one. */
const isFilter = (entry: Item): boolean =>
  ['include', 'exclude', ...OFFERS].some((key) => entry.peek('tools')?.peek(key)?.isMap === false);

function rulesOf(filter: Item): Rule[] {
  const include = filter.get('include');
  // With an `include`, Hermes ignores `exclude`.
  if (include.isUnset) return rulesIn(filter.get('exclude'), false);
  return [{ item: include, pattern: '*', allows: false }, ...rulesIn(include, true)];
}

export const hermes = clientDialect({
  id: 'hermes',
  name: 'Hermes',
  syntax: 'yaml',
  // YAML has no closing mark, so a file with no server in it may be one that is still being written.
  recognises: (root) => valuesOf(wrapperAt(root, 'mcp_servers')).some(isServerEntry),
  habits: { timeoutUnit: 'seconds' },
  entries: (root) => entriesIn(wrapperAt(root, 'mcp_servers')),

  prepare: (entry) =>
    entry.without([
      ...QUESTIONS.filter((key) => entry.peek(key)?.isMap),
      ...(isFilter(entry) ? ['tools'] : []),
      ...(textAt(entry, 'protocol') === 'stateless' ? ['protocol'] : []),
    ]),

  amend(server, entry) {
    const refused = QUESTIONS.filter(
      (key) => entry.get(key).isMap && entry.get(key).get('enabled').boolean() === false,
    );
    const connection = { ...server.connection, ...Object.fromEntries(refused.map((key) => [key, false])) };
    if (!isFilter(entry)) return { ...server, connection };
    const filter = entry.get('tools');
    const withheld = OFFERS.filter((key) => filter.get(key).boolean() === false);
    const overrides = Object.fromEntries(withheld.map((key) => [key, { [ALL_OTHERS]: { enabled: false } }]));
    return restricted({ ...server, connection, ...overrides }, policyOf(rulesOf(filter), ['']));
  },
});
