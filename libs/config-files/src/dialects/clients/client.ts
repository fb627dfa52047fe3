import { serverFieldsSchema } from '@toolway/servers';
import type { ServerFields } from '../../applied-content.ts';
import { NOTHING_DECLARED, type DeclaredServer } from '../../declarations.ts';
import { Fault, type Findings } from '../../findings.ts';
import type { Item } from '../../item.ts';
import type { Dialect } from '../dialect.ts';
import type { Habits } from '../habits.ts';
import { readAudience, separatorsOf } from '../mcp-settings.ts';
import { clientValues } from '../placeholders.ts';
import { readSection } from '../read-section.ts';
import { readServerEntry } from '../server-entry.ts';
import { isBareMap, isServerEntry, textAt } from '../shapes.ts';
import { guessedName } from './guessed-name.ts';

/** The entries of a file, each with the name that its server gets. */
export type Entries = Map<Item, string>;

/** How a client's file differs from a plain `mcpServers`. */
export interface Client<Id extends string> extends Omit<Dialect<Id>, 'read'> {
  habits?: Habits;
  /** With nothing from this, the entries are looked for under `mcpServers`, and then with no wrapper. */
  entries?(root: Item): Entries | undefined;
  /** The entry as the shared reader is to see it. A fault skips it. */
  prepare?(entry: Item): Item;
  /** Reads what only this client writes in an entry. */
  amend?(server: ServerFields, entry: Item): ServerFields;
  /** Reads what the file says of servers outside their entries. A fault refuses the file, so no deny-list is lost. */
  policy?(root: Item, entries: Entries): (server: ServerFields, entry: Item) => ServerFields;
}

const MOST_NAMED = 3;

export const entriesIn = (wrapper: Item | undefined): Entries | undefined =>
  wrapper && new Map([...wrapper.fields()].map(([name, entry]) => [entry, name]));

export function clientDialect<const Id extends string>(client: Client<Id>): Dialect<Id> {
  return {
    ...client,
    read(root, { findings, serverName }) {
      root.get('$schema');
      const entries = client.entries?.(root) ?? usualEntriesOf(root, serverName);
      if (!entries) throw new Fault(root, `this holds no servers in the form of ${client.name}`);
      const obey = client.policy?.(root, entries);

      const servers = readSection<DeclaredServer>(root, findings, {
        noun: 'server',
        itemsOf: () => entries.keys(),
        identify: (entry) => entries.get(entry),
        read(entry) {
          const habits = { rewrite: clientValues, isClient: true, ...client.habits, name: entries.get(entry) };
          const stated = readServerEntry(client.prepare?.(entry) ?? entry, separatorsOf(undefined), habits);
          const amended = client.amend?.(stated, entry) ?? stated;
          const server = obey?.(amended, entry) ?? amended;
          if (server !== stated) entry.check(serverFieldsSchema, server);
          return { key: server.name, name: server.name, value: { ...server, audience: readAudience(entry) } };
        },
      });
      noteOtherSettings(root, entries, client.name, findings);
      return { ...NOTHING_DECLARED, servers };
    },
  };
}

function usualEntriesOf(root: Item, serverName: string | undefined): Entries | undefined {
  if (root.peek('mcpServers')) return entriesIn(root.get('mcpServers'));
  if (isServerEntry(root)) {
    const isNamed = serverName === undefined && textAt(root, 'name') !== '';
    return new Map([[root, serverName ?? (isNamed ? root.get('name').requiredText() : guessedName(root))]]);
  }
  return isBareMap(root) ? entriesIn(root.without(['$schema', 'inputs'])) : undefined;
}

/** A client may keep hundreds of settings beside its servers. They get one note between them. */
function noteOtherSettings(root: Item, entries: Entries, client: string, findings: Findings): void {
  for (const entry of entries.keys()) for (let above = entry.parent; above; above = above.parent) above.ask();
  const isInEntry = ({ parent }: Item): boolean => parent !== undefined && (entries.has(parent) || isInEntry(parent));
  const isStray = (item: Item): boolean => item.parent === root && isServerEntry(item);
  const others = [...root.unasked()].filter((item) => !isInEntry(item) && !isStray(item));
  const [first] = others;
  if (!first) return;
  const named = others.slice(0, MOST_NAMED).map(({ path }) => path);
  const more = others.length > MOST_NAMED ? ` and ${others.length - MOST_NAMED} more` : '';
  findings.note(first, `The other settings of ${client} are not acted on: ${named.join(', ')}${more}.`);
  for (const item of others) item.dismiss();
}
