import { connectionSchema } from '@toolway/servers';
import { z } from 'zod';
import type { ServerFields } from './applied-content.ts';
import { scopesIn } from './dialects/identity/scopes.ts';
import { programName } from './program-name.ts';

type Connection = ServerFields['connection'];
type Remote = Exclude<Connection, { type: 'stdio' | 'library' }>;
type OAuthTexts = Partial<Record<'client_id' | 'client_secret' | 'scope' | 'resource', string>>;

/** Programs that fetch and run a package, each with the subcommands that make it do so, if it needs one. */
const RUNNERS = new Map<string, string[]>([
  ['npx', []],
  ['bunx', []],
  ['pnpx', []],
  ['pnpm', ['dlx']],
  ['yarn', ['dlx']],
  ['bun', ['x']],
  ['npm', ['exec', 'x']],
]);
const RUNNER_SWITCHES = ['-y', '--yes', '-q', '--quiet', '--silent', '--bun', '--'];
const PACKAGE = /^mcp-remote(?:@[\w.^~*-]+)?$/;

/** A direct connection has no need of these. */
const MOOT_FLAGS = ['--allow-http', '--debug', '--silent'];
/** Like a port after the address, these are about the wrapper's own callback. Each has a value. */
const CALLBACK_FLAGS = ['--host', '--auth-timeout'];
/** With no more in their JSON than a connection can say. The other form, `@FILE`, is no JSON. */
const OAUTH_FLAGS = new Map<string, z.ZodType<OAuthTexts>>([
  ['--static-oauth-client-info', z.strictObject({ client_id: z.string(), client_secret: z.string().optional() })],
  ['--static-oauth-client-metadata', z.strictObject({ scope: z.string() })],
]);
const TYPES = new Map<string, Remote['type']>([
  ['http-first', 'auto'],
  ['sse-first', 'auto'],
  ['http-only', 'streamable-http'],
  ['sse-only', 'sse'],
]);
/** Variables that change how the wrapper connects: certificates, proxies and its store of sign-ins. */
const NETWORK_VARIABLE = /^(?:NODE_(?:EXTRA_CA|TLS|OPTIONS|USE)|SSL_|MCP_REMOTE_)|_PROXY$/i;
const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

export const isWrapper = (connection: Connection): boolean =>
  connection.type === 'stdio' && wrapperArguments([connection.command, ...(connection.args ?? [])]) !== undefined;

/** The connection to the server behind an `mcp-remote` wrapper. Nothing for a wrapper that does more than connect. */
export function directConnectionOf(connection: Connection): Remote | undefined {
  if (connection.type !== 'stdio') return undefined;
  const { type, command, args = [], env = {}, cwd, inheritEnv, ...shared } = connection;
  const words = wrapperArguments([command, ...args]);
  const wrapped = words && readArguments(words);
  if (!wrapped || Object.keys(env).some((name) => NETWORK_VARIABLE.test(name))) return undefined;

  const own = new Map(Object.entries(env));
  // In a literal connection, nothing would resolve a variable that the wrapper inherits.
  const texts = [...wrapped.headers, ...Object.entries(wrapped.oauth)];
  const needed = texts.flatMap(([, value]) => [...value.matchAll(VARIABLE)]);
  if ('literal' in shared && shared.literal === true && needed.some(([, name = '']) => !own.has(name)))
    return undefined;
  const expand = (text: string): string =>
    text.replace(VARIABLE, (whole, name: string) => {
      const value = own.get(name) ?? whole;
      // A bare `$NAME` is resolved only as a whole value, which it no longer is.
      return 'literal' in shared && shared.literal === true ? value : value.replace(/^\$([A-Za-z_]\w*)$/, '${$1}');
    });

  const headers = Object.fromEntries(wrapped.headers.map(([name, value]) => [name, expand(value)]));
  const { client_id: id, client_secret: secret, scope, resource } = wrapped.oauth;
  const oauth = {
    ...(id && { clientId: expand(id) }),
    ...(secret && { clientSecret: expand(secret) }),
    ...(scope && { scopes: scopesIn(scope) }),
    ...(resource && { resource: expand(resource) }),
  };
  const direct = {
    ...shared,
    type: wrapped.type,
    url: wrapped.url,
    headers,
    ...(Object.keys(oauth).length > 0 && { oauth }),
  };
  return connectionSchema.safeParse(direct).success ? direct : undefined;
}

/** What the command line gives to mcp-remote, if that is what it runs. */
function wrapperArguments(line: string[]): string[] | undefined {
  const isShell = programName(line[0] ?? '') === 'cmd' && line[1]?.toLowerCase() === '/c';
  const [command = '', ...args] = isShell ? line.slice(2) : line;
  if (programName(command) === 'mcp-remote') return args;

  const subcommands = RUNNERS.get(programName(command));
  if (!subcommands || (subcommands.length > 0 && !subcommands.includes(args.shift() ?? ''))) return undefined;
  const isRunners = (word: string, index: number): boolean =>
    RUNNER_SWITCHES.includes(word) ||
    ['-p', '--package'].includes(word) ||
    (['-p', '--package'].includes(args[index - 1] ?? '') && PACKAGE.test(word));
  const start = args.findIndex((word, index) => !isRunners(word, index));
  return PACKAGE.test(args[start] ?? '') ? args.slice(start + 1) : undefined;
}

function readArguments(words: string[]) {
  let url: string | undefined;
  let type = TYPES.get('http-first');
  const headers: [name: string, value: string][] = [];
  const oauth: OAuthTexts = {};
  const rest = words.values();
  for (const word of rest) {
    if (word === '--header') {
      const [, name, value = ''] = /^([^:]+):(.*)$/.exec(rest.next().value ?? '') ?? [];
      if (name === undefined) return undefined;
      headers.push([name, value.trim()]);
    } else if (OAUTH_FLAGS.has(word)) {
      const given = OAUTH_FLAGS.get(word)?.safeParse(jsonIn(rest.next().value ?? '')).data;
      if (!given) return undefined;
      Object.assign(oauth, given);
    } else if (word === '--resource') oauth.resource = rest.next().value ?? '';
    else if (word === '--transport') type = TYPES.get(rest.next().value ?? '');
    else if (CALLBACK_FLAGS.includes(word)) rest.next();
    else if (url === undefined && !word.startsWith('-')) url = word;
    else if (!MOOT_FLAGS.includes(word) && !/^\d{1,5}$/.test(word)) return undefined;
  }
  return url !== undefined && type ? { type, url, headers, oauth } : undefined;
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
