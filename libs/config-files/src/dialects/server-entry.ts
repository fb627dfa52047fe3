import { connectionSchema, nameSchema, serverSchema, type Connection } from '@toolway/servers';
import type { ServerFields } from '../applied-content.ts';
import type { Item } from '../item.ts';
import { readEnabled, readOverrides } from './overrides.ts';

/** By spelling, in lower case and with no "-" or "_". */
const TYPES = new Map<string, Connection['type']>([
  ['stdio', 'stdio'],
  ['local', 'stdio'],
  ['sse', 'sse'],
  ['http', 'streamable-http'],
  ['streamablehttp', 'streamable-http'],
  ['streamable', 'streamable-http'],
  ['remote', 'streamable-http'],
  ['auto', 'auto'],
]);

const SHARED_FIELDS = ['protocol', 'sampling', 'elicitation', 'roots', 'maxConcurrency'];
const REMOTE_FIELDS = [...SHARED_FIELDS, 'passthroughHeaders', 'enableKeepAlive', 'keepAliveInterval'];
const OPTIONS = Object.keys(serverSchema.shape.options.unwrap().shape);
const fieldsSchema = serverSchema.omit({ id: true });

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
    options: readStated(entry.get('options'), OPTIONS),
    ...readOverrides(
      entry,
      separators.map((separator) => name + separator),
    ),
    pinnedTools: entry.get('pinnedTools').texts(),
  };
  // The fields of the connection stand in the entry itself, and a fault is to name them so.
  entry.check(connectionSchema, fields.connection);
  entry.check(fieldsSchema, fields);
  return fields;
}

function readConnection(entry: Item): ServerFields['connection'] {
  const stated = readType(entry.get('type', 'transportType', 'transport'));
  if (stated !== 'stdio') {
    const url = entry.get('httpUrl', 'baseUrl', 'serverUrl', 'url');
    if (stated !== undefined || !url.isUnset) {
      const type = stated ?? (url.key === 'httpUrl' ? 'streamable-http' : 'auto');
      const address = (url.isUnset ? entry.get('url') : url).requiredText().trim();
      return {
        type,
        url: address,
        headers: entry.get('headers').textsByName(),
        ...readStated(entry, REMOTE_FIELDS),
      };
    }
    if (entry.get('command').isUnset) throw entry.fault('needs a "command" or a "url"');
  }
  const inherit = entry.get('inheritEnv');
  return {
    type: 'stdio',
    command: entry.get('command').requiredText(),
    args: entry.get('args').texts() ?? [],
    env: entry.get('env').textsByName(),
    cwd: entry.get('cwd', 'working_directory').text(),
    inheritEnv: inherit.isList ? inherit.texts() : inherit.boolean(),
    ...readStated(entry, SHARED_FIELDS),
  };
}

/** The fields that have a value, as they stand. The schema checks them. */
function readStated(holder: Item, keys: readonly string[]): object {
  const stated = keys.map((key) => holder.get(key).dismiss()).filter((item) => !item.isUnset);
  return Object.fromEntries(stated.map((item) => [item.key, item.value]));
}

function readType(item: Item): Connection['type'] | undefined {
  const spelling = item.text();
  if (spelling === undefined) return undefined;
  const type = TYPES.get(spelling.toLowerCase().replace(/[\s_-]/g, ''));
  if (type) return type;
  throw item.fault(`must be stdio, streamable-http, sse or auto, not ${JSON.stringify(spelling.slice(0, 40))}`);
}
