import type { Connection } from '@toolway/servers';
import { parseArgsStringToArgv } from 'string-argv';
import type { ServerFields } from '../applied-content.ts';
import type { Item } from '../item.ts';
import { readStated } from './read-stated.ts';

/** By spelling, in lower case and with no "-" or "_". */
const TYPES = new Map<string, Connection['type'] | 'managed'>([
  ['stdio', 'stdio'],
  ['local', 'stdio'],
  ['sse', 'sse'],
  ['http', 'streamable-http'],
  ['streamablehttp', 'streamable-http'],
  ['streamable', 'streamable-http'],
  ['remote', 'streamable-http'],
  ['streamablehttplocal', 'managed'],
  ['auto', 'auto'],
]);

const SHARED_FIELDS = ['protocol', 'sampling', 'elicitation', 'roots', 'maxConcurrency'];
const REMOTE_FIELDS = [...SHARED_FIELDS, 'passthroughHeaders', 'enableKeepAlive', 'keepAliveInterval'];

/** The fields of a connection, which stand in the server's entry itself. */
export function readConnection(entry: Item): ServerFields['connection'] {
  const stated = readType(entry.get('type', 'transportType', 'transport'));
  if (stated !== 'stdio') {
    const url = entry.get('httpUrl', 'baseUrl', 'serverUrl', 'url', 'endpoint');
    if (stated !== undefined || !url.isUnset) {
      const type = stated === 'managed' || url.key === 'httpUrl' ? 'streamable-http' : 'auto';
      const program = stated === 'managed' && entry.get('managedProcess').isUnset ? entry : entry.get('managedProcess');
      return {
        type: stated === undefined || stated === 'managed' ? type : stated,
        url: (url.isUnset ? entry.get('url') : url).requiredText().trim(),
        headers: entry.get('headers').textsByName(),
        ...(!program.isUnset && { managedProcess: readManagedProcess(program) }),
        ...readStated(entry, REMOTE_FIELDS),
      };
    }
    if (entry.get('command').isUnset) {
      const isWrapper = entry.key === 'mcpServers' || entry.peek('mcpServers') !== undefined;
      const advice = isWrapper ? '; a pasted snippet must lose its own "mcpServers" wrapper' : '';
      throw entry.fault(`needs a "command" or a "url"${advice}`);
    }
  }
  return { type: 'stdio', ...readProgram(entry), ...readStated(entry, SHARED_FIELDS) };
}

function readProgram(holder: Item) {
  const inherit = holder.get('inheritEnv');
  return {
    command: holder.get('command').requiredText(),
    args: holder.get('args').texts() ?? [],
    env: holder.get('env').textsByName(),
    cwd: holder.get('cwd', 'working_directory').text(),
    inheritEnv: inherit.isList ? inherit.texts() : inherit.boolean(),
  };
}

function readManagedProcess(holder: Item) {
  const program = readProgram(holder);
  // MCP-Hub-Lite writes a whole command line there, and labels that say nothing more.
  const isLine = holder.key === 'managedProcess' && holder.get('args').isUnset;
  const [command = '', ...args] = isLine ? parseArgsStringToArgv(program.command) : [program.command, ...program.args];
  for (const label of ['managedMode', 'processType']) holder.get(label);
  return { ...program, command, args, readyPatterns: holder.get('readyPatterns').texts() };
}

function readType(item: Item): Connection['type'] | 'managed' | undefined {
  const spelling = item.text();
  if (spelling === undefined) return undefined;
  const type = TYPES.get(spelling.toLowerCase().replace(/[\s_-]/g, ''));
  if (type) return type;
  throw item.fault(`must be stdio, streamable-http, sse or auto, not ${JSON.stringify(spelling.slice(0, 40))}`);
}
