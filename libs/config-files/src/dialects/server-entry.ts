import { connectionSchema, nameSchema, serverFieldsSchema } from '@toolway/servers';
import type { ServerFields } from '../applied-content.ts';
import type { Item } from '../item.ts';
import { readConnection } from './connection.ts';
import { readLimits } from './limits.ts';
import { readEnabled, readOverrides } from './overrides.ts';
import { readStated } from './read-stated.ts';

const OPTIONS = Object.keys(serverFieldsSchema.shape.options.unwrap().shape);
const SUPERVISION_FIELDS = ['instanceSelectionStrategy', 'startOnDemand', 'idleTimeoutMs', 'isolation', 'maxIsolated'];

/** Reads a value of `mcpServers`, in the spellings that people paste there. `separators` may follow its name in a tool's. */
export function readServerEntry(entry: Item, separators: readonly string[]): ServerFields {
  const name = entry.check(nameSchema, entry.key);
  const fields: ServerFields = {
    name,
    description: entry.get('description').text(),
    enabled: readEnabled(entry),
    // Some clients keep a list of labels under this key.
    tags: entry.peek('tags')?.isList ? undefined : entry.get('tags').textsByName(),
    connection: readConnection(entry),
    instances: entry.get('instances').isUnset ? undefined : entry.get('instances').list().map(readInstance),
    isolation: entry.get('perSessionClient').boolean() ? 'session' : undefined,
    ...readStated(entry, SUPERVISION_FIELDS),
    options: readStated(entry.get('options'), OPTIONS),
    limits: readLimits(entry),
    ...readOverrides(entry, prefixesOf(name, separators)),
    pinnedTools: entry.get('pinnedTools').texts(),
  };
  // The fields of the connection stand in the entry itself, and a fault is to name them so.
  entry.check(connectionSchema, fields.connection);
  entry.check(serverFieldsSchema, fields);
  return fields;
}

/** As MCPHub writes them, and as they stand in public names. */
const prefixesOf = (name: string, separators: readonly string[]): string[] =>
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
