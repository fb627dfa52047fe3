import type { Connection } from '@toolway/servers';
import { parseArgsStringToArgv } from 'string-argv';
import type { ServerFields } from '../applied-content.ts';
import type { Item } from '../item.ts';
import type { Habits } from './habits.ts';
import { readOAuth } from './identity/server-oauth.ts';
import { readLibrary } from './library.ts';
import { readOpenApi } from './openapi.ts';
import { readStated } from './read-stated.ts';
import { isServerEntry } from './shapes.ts';

type Type = Connection['type'] | 'managed';

/** By spelling, in lower case and with no "-" or "_". */
const TYPES = new Map<string, Type>([
  ['stdio', 'stdio'],
  ['local', 'stdio'],
  ['sse', 'sse'],
  ['http', 'streamable-http'],
  ['streamablehttp', 'streamable-http'],
  ['streamable', 'streamable-http'],
  ['remote', 'streamable-http'],
  ['streamablehttplocal', 'managed'],
  ['auto', 'auto'],
  ['openapi', 'openapi'],
  ['library', 'library'],
]);
const UNSERVED_TYPES = new Map([
  ['ws', 'is WebSocket, which the hub does not speak'],
  ['websocket', 'is WebSocket, which the hub does not speak'],
  ['inmemory', 'says that the server is built into the client, where the hub cannot reach it'],
]);
const UNSERVED_ADDRESS = /^(?:unix|pipe|wss?):\/\//i;

const SHARED_FIELDS = ['protocol', 'sampling', 'elicitation', 'roots', 'maxConcurrency', 'literal'];
const REMOTE_FIELDS = [...SHARED_FIELDS, 'passthroughHeaders', 'enableKeepAlive', 'keepAliveInterval'];

/** The fields of a connection, which stand in the server's entry itself or in its `transport`. */
export function readConnection(entry: Item, habits: Habits = {}): ServerFields['connection'] {
  const holder = entry.peek('transport')?.isMap ? entry.get('transport') : entry;
  // For mcpproxy, `protocol` is the transport. For us it is the era.
  const protocol = entry.get('protocol');
  const isProtocolType =
    typeof protocol.content === 'string' && (TYPES.get(plain(protocol.content)) ?? 'auto') !== 'auto';
  const named = holder.get('type', 'transportType', 'transport');
  const stated = readType(named.isUnset && isProtocolType ? protocol : named, habits);
  const others = isProtocolType ? entry.without(['protocol']) : entry;

  if (stated === 'library') return { type: stated, ...readLibrary(entry), ...readStated(others, SHARED_FIELDS) };
  if (stated === 'openapi' || (stated === undefined && entry.peek('openapi')?.isMap && !isServerEntry(entry)))
    return readRestService(entry, habits);
  if (stated !== 'stdio') {
    const url = holder.get('httpUrl', 'baseUrl', 'serverUrl', 'url', 'endpoint');
    if (stated !== undefined || !url.isUnset) {
      const type = stated === 'managed' || url.key === 'httpUrl' ? 'streamable-http' : 'auto';
      const program =
        stated === 'managed' && entry.get('managedProcess').isUnset ? holder : entry.get('managedProcess');
      const oauth = readOAuth(holder.peek('oauth') ? holder : entry, habits);
      return {
        type: stated === undefined || stated === 'managed' ? type : stated,
        url: readAddress(url.isUnset ? holder.get('url') : url),
        headers: { ...(holder !== entry && readHeaders(entry)), ...readHeaders(holder) },
        ...(oauth && { oauth }),
        ...(!program.isUnset && { managedProcess: readManagedProcess(program) }),
        ...readStated(others, REMOTE_FIELDS),
      };
    }
    if (holder.get('command').isUnset) {
      const isWrapper = entry.key === 'mcpServers' || entry.peek('mcpServers') !== undefined;
      const advice = isWrapper ? '; a pasted snippet must lose its own "mcpServers" wrapper' : '';
      throw entry.fault(`needs a "command" or a "url"${advice}`);
    }
  }
  return { type: 'stdio', ...readProgram(holder), ...readStated(others, SHARED_FIELDS) };
}

function readRestService(entry: Item, habits: Habits): ServerFields['connection'] {
  const { openapi, oauth: client, passthroughHeaders } = readOpenApi(entry.get('openapi'));
  const [url, program, own] = [entry.get('url', 'baseUrl'), entry.get('managedProcess'), readOAuth(entry, habits)];
  if (own && client) throw entry.get('oauth').fault('does not go with the client in openapi.security');
  const oauth = own ?? client;
  return {
    type: 'openapi',
    url: url.isUnset ? undefined : readAddress(url),
    openapi,
    headers: readHeaders(entry),
    ...(oauth && { oauth }),
    ...(!program.isUnset && { managedProcess: readManagedProcess(program) }),
    ...readStated(entry, REMOTE_FIELDS),
    ...(passthroughHeaders && {
      passthroughHeaders: [...new Set([...(entry.get('passthroughHeaders').texts() ?? []), ...passthroughHeaders])],
    }),
  };
}

function readAddress(item: Item): string {
  const url = item.requiredText().trim();
  const scheme = UNSERVED_ADDRESS.exec(url)?.[0];
  if (scheme) throw item.fault(`is a ${scheme} address, and the hub connects only to http:// and https://`);
  return url;
}

function readHeaders(holder: Item): Record<string, string> {
  const variable = holder.get('bearer_token_env_var').text();
  const token = variable === undefined ? holder.get('bearerToken').text() : `\${${variable}}`;
  const fromVariables = Object.entries(holder.get('env_http_headers').textsByName());
  return {
    ...holder.get('headers', 'http_headers').textsByName(),
    ...Object.fromEntries(fromVariables.map(([header, name]) => [header, `\${${name}}`])),
    ...(token !== undefined && { Authorization: `Bearer ${token}` }),
  };
}

function readProgram(holder: Item) {
  const command = holder.get('command');
  // Early releases of Zed keep the whole program in an object there.
  const program = command.isMap ? command : holder;
  const [first, ...rest] = command.isList ? command.list() : [command.isMap ? command.get('path') : command];
  if (!first) throw command.fault('is empty');
  return {
    command: first.requiredText(),
    args: [...rest.map((item) => item.text() ?? ''), ...(program.get('args').texts() ?? [])],
    env: program.get('env', 'environment').textsByName(),
    cwd: holder.get('cwd', 'working_directory').text(),
    inheritEnv: readInherited(holder.get('inheritEnv', 'env_vars')),
  };
}

function readInherited(item: Item): string[] | boolean | undefined {
  if (!item.isList) return item.boolean();
  return item.list().map((one) => (one.isMap ? one.get('name') : one).requiredText());
}

function readManagedProcess(holder: Item) {
  const program = readProgram(holder);
  // MCP-Hub-Lite writes a whole command line there, and labels that say nothing more.
  const isLine = holder.key === 'managedProcess' && holder.get('args').isUnset && program.args.length === 0;
  const [command = '', ...args] = isLine ? parseArgsStringToArgv(program.command) : [program.command, ...program.args];
  for (const label of ['managedMode', 'processType']) holder.get(label);
  return { ...program, command, args, readyPatterns: holder.get('readyPatterns').texts() };
}

const plain = (spelling: string): string => spelling.toLowerCase().replace(/[\s_-]/g, '');

function readType(item: Item, { typeOf }: Habits): Type | undefined {
  const spelling = item.text();
  if (spelling === undefined) return undefined;
  const type = typeOf?.(spelling) ?? TYPES.get(plain(spelling));
  if (type) return type;
  const unknown = `must be stdio, streamable-http, sse, auto, openapi or library, not ${JSON.stringify(spelling.slice(0, 40))}`;
  throw item.fault(UNSERVED_TYPES.get(plain(spelling)) ?? unknown);
}
