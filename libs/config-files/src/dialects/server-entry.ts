import { nameSchema, serverSchema, type Connection, type ToolOverride } from '@toolway/servers';
import type { ServerFields } from '../applied-content.ts';
import type { Item } from '../item.ts';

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
const DENY_LISTS = ['disabledTools', 'excludeTools', 'disabled_tools'];
const ALLOW_LISTS = ['tools', 'includeTools', 'enabled_tools'];

const OPTIONS = Object.keys(serverSchema.shape.options.unwrap().shape);
const fieldsSchema = serverSchema.omit({ id: true });

/** Reads a value of `mcpServers`, in the spellings that people paste there. `separators` may follow its name in a tool's. */
export function readServerEntry(entry: Item, separators: readonly string[]): ServerFields {
  const name = entry.check(nameSchema, entry.key);
  const options = OPTIONS.map((key) => entry.get('options').get(key)).filter((option) => !option.isUnset);
  const fields: ServerFields = {
    name,
    description: entry.get('description').text(),
    enabled: readEnabled(entry),
    // Some clients keep a list of labels under this key.
    tags: entry.peek('tags')?.isList ? undefined : entry.get('tags').textsByName(),
    connection: readConnection(entry),
    options: Object.fromEntries(options.map((option) => [option.key, option.value])),
    tools: readOverrides(
      entry,
      separators.map((separator) => name + separator),
    ),
  };
  entry.check(fieldsSchema, fields);
  return fields;
}

function readEnabled(entry: Item): boolean | undefined {
  const disabled = entry.get('disabled').boolean();
  const said = [
    entry.get('enabled').boolean(),
    entry.get('isActive').boolean(),
    disabled === undefined ? undefined : !disabled,
  ];
  return said.includes(false) ? false : said.find(Boolean);
}

function readConnection(entry: Item): ServerFields['connection'] {
  const stated = readType(entry.get('type', 'transportType', 'transport'));
  if (stated !== 'stdio') {
    const url = entry.get('httpUrl', 'baseUrl', 'serverUrl', 'url');
    if (stated !== undefined || !url.isUnset) {
      const type = stated ?? (url.key === 'httpUrl' ? 'streamable-http' : 'auto');
      const address = (url.isUnset ? entry.get('url') : url).requiredText().trim();
      return { type, url: address, headers: entry.get('headers').textsByName() };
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
  };
}

function readType(item: Item): Connection['type'] | undefined {
  const spelling = item.text();
  if (spelling === undefined) return undefined;
  const type = TYPES.get(spelling.toLowerCase().replace(/[\s_-]/g, ''));
  if (type) return type;
  throw item.fault(`must be stdio, streamable-http, sse or auto, not ${JSON.stringify(spelling.slice(0, 40))}`);
}

function readOverrides(entry: Item, prefixes: string[]): ServerFields['tools'] {
  const overrides = new Map<string, Partial<ToolOverride>>();
  const add = (key: string, { enabled, description }: Partial<ToolOverride>): void => {
    // One separator may begin another, as "_" does "__", and a deny must hold under either reading.
    const readings = prefixes.filter((one) => key.startsWith(one) && key !== one).map((one) => key.slice(one.length));
    for (const tool of readings.length > 0 ? readings : [key]) {
      const earlier = overrides.get(tool);
      overrides.set(tool, {
        enabled: earlier?.enabled === false ? false : (enabled ?? earlier?.enabled),
        description: description ?? earlier?.description,
        alsoMatches: tool === key ? earlier?.alsoMatches : key,
      });
    }
  };

  // To run the server without its allow-list would offer tools that the file withholds.
  for (const list of ALLOW_LISTS.map((key) => entry.get(key))) {
    if (list.isUnset || (list.key === 'tools' && !list.isList)) continue;
    if (!list.texts()?.includes('*')) {
      throw list.fault('is an allow-list, which a server cannot have: use "disabledTools", or select tools in a group');
    }
  }
  const tools = entry.get('tools');
  for (const [key, item] of tools.isList ? [] : tools.fields()) {
    if (typeof item.ask().content === 'boolean') add(key, { enabled: item.boolean() });
    else add(key, { enabled: readEnabled(item), description: item.get('description').text() });
  }
  for (const tool of DENY_LISTS.flatMap((key) => entry.get(key).texts() ?? [])) add(tool, { enabled: false });
  return Object.fromEntries(overrides);
}
