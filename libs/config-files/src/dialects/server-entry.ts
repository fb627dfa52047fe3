import { connectionSchema, nameSchema, serverFieldsSchema } from '@toolway/servers';
import type { ServerFields } from '../applied-content.ts';
import type { Item } from '../item.ts';
import { readConnection } from './connection.ts';
import type { Habits } from './habits.ts';
import { readPerUser } from './identity/per-user.ts';
import { readLibraryOverrides } from './library.ts';
import { readLimits } from './limits.ts';
import { readEnabled, readOverrides } from './overrides.ts';
import { rewritten } from './placeholders.ts';
import { readStated } from './read-stated.ts';
import { readTimeouts } from './timeouts.ts';
import { allowListsOf, denying, restricted } from './tool-policy.ts';

const OPTIONS = Object.keys(serverFieldsSchema.shape.options.unwrap().shape);
const SUPERVISION_FIELDS = ['instanceSelectionStrategy', 'startOnDemand', 'idleTimeoutMs', 'isolation', 'maxIsolated'];
/** They lead to another file or to a program, and reading a config file touches neither. */
const NEVER_FOLLOWED = new Map([
  ['envFile', 'is not acted on, as no other file is read. Put its variables in "env".'],
  ['headersHelper', 'is not acted on, as no command is run for headers. Put them in "headers".'],
]);

/** Reads a value of `mcpServers`, in the spellings that people paste there. `separators` may follow its name in a tool's. */
export function readServerEntry(entry: Item, separators: readonly string[], habits: Habits = {}): ServerFields {
  const name = entry.check(nameSchema, habits.name ?? entry.key);
  const options = readStated(entry.get('options'), OPTIONS);
  const connection = readConnection(entry, habits);
  const stated: ServerFields = {
    name,
    description: entry.get('description').text(),
    enabled: readEnabled(entry),
    // Some clients keep a list of labels under this key.
    tags: entry.peek('tags')?.isList ? undefined : entry.get('tags').textsByName(),
    connection,
    instances: entry.get('instances').isUnset ? undefined : entry.get('instances').list().map(readInstance),
    isolation: entry.get('perSessionClient').boolean() ? 'session' : undefined,
    ...(startsLater(entry) && { startOnDemand: true }),
    ...readStated(entry, [...SUPERVISION_FIELDS, 'review']),
    perUser: readPerUser(entry.get('perUser')),
    options: { ...readTimeouts(entry, options, habits), ...options },
    limits: readLimits(entry),
    ...(connection.type === 'library'
      ? readLibraryOverrides(entry)
      : readOverrides(entry, prefixesOf(name, separators))),
    pinnedTools: entry.get('pinnedTools').texts(),
  };
  const suppressed = entry.get('anythingllm').get('suppressedTools').texts() ?? [];
  const policies = [...allowListsOf(entry), denying(suppressed)];
  const fields = policies.reduce(restricted, habits.rewrite ? rewritten(stated, habits.rewrite) : stated);
  for (const [key, remark] of NEVER_FOLLOWED) if (!entry.get(key).isUnset) entry.get(key).remark(remark);
  // The fields of the connection stand in the entry itself, and a fault is to name them so.
  entry.check(connectionSchema, fields.connection);
  entry.check(serverFieldsSchema, fields);
  return fields;
}

const startsLater = (entry: Item): boolean =>
  [entry.get('autoStart', 'start_on_launch'), entry.get('anythingllm').get('autoStart')].some(
    (item) => item.boolean() === false,
  );

/** As MCPHub writes them, and as they stand in public names. */
export const prefixesOf = (name: string, separators: readonly string[]): string[] =>
  [...new Set([name, name.replace(/[^\w-]+/g, '_')])].flatMap((head) =>
    separators.map((separator) => head + separator),
  );

/** One with no id is known by its place in the list. */
function readInstance(item: Item, place: number): NonNullable<ServerFields['instances']>[number] {
  return {
    id: item.get('id', 'name').text() ?? item.get('index').text() ?? String(place),
    displayName: item.get('displayName').text(),
    enabled: readEnabled(item),
    tags: item.get('tags').textsByName(),
    args: item.get('args').texts(),
    env: item.get('env').textsByName(),
    url: item.get('url').text()?.trim(),
    headers: item.get('headers').textsByName(),
  };
}
