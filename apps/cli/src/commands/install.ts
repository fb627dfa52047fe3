import { existsSync } from 'node:fs';
import type { ShownServer } from '@toolway/admin-api';
import type { JsonObject, Payload } from '@toolway/protocol';
import type { Command } from 'commander';
import { act, addHubOptions, define, type Family } from '../define.ts';
import { usageError } from '../failure.ts';
import { connect, type HubOptions } from '../hub/connect.ts';
import { fieldFlagsGiven } from '../input/field-flags.ts';
import { jsonArgument } from '../input/json-argument.ts';
import { oneOf } from '../input/values.ts';
import { printJson, tell } from '../output/terminal.ts';
import { counted } from '../output/words.ts';
import { addCredentialOptions, oauthIn, perUserIn, type CredentialOptions } from './credential-flags.ts';
import { addLimitOptions, limitsIn, type LimitOptions } from './grants.ts';
import { addRestOptions, hasRestOptions, openApiIn, type RestOptions } from './rest-flags.ts';
import { addServerOptions, serverFieldsIn, type ServerOptions } from './server-flags.ts';
import { addWaitOptions, waiting, type WaitOptions } from './waiting.ts';

interface Options extends HubOptions, ServerOptions, CredentialOptions, RestOptions, LimitOptions, WaitOptions {
  /** A definition, as in MCP-Hub-Lite; with no value, the answer is in JSON. */
  json?: Payload | true;
  transport?: string;
  autoStart?: boolean;
  disabled?: true;
}

/** How a server is reached, from flags or from JSON. The hub checks the types. */
interface Way {
  type: unknown;
  command: unknown;
  url: unknown;
  args: unknown;
  env: unknown;
  cwd: unknown;
  headers: unknown;
  oauth: unknown;
  openapi?: unknown;
}

const TRANSPORTS = ['stdio', 'streamable-http', 'http', 'sse', 'auto'];

/** `"npx -y name"` is a command line, and `/opt/My Tools/run` a path. */
async function wordsOf(command: unknown): Promise<unknown[]> {
  if (typeof command !== 'string' || !/\s/.test(command) || existsSync(command)) return [command];
  return (await import('string-argv')).parseArgsStringToArgv(command);
}

async function connectionOf({
  type,
  command,
  url,
  args = [],
  env,
  cwd,
  headers,
  oauth,
  openapi,
}: Way): Promise<object> {
  const leaveOut = (what: string, given: unknown): void => {
    if (given && Object.keys(given).length > 0) tell(`This kind of server has no ${what}, so that was left out.`);
  };
  if (type === 'stdio' || (type ?? url ?? openapi) === undefined) {
    if (oauth) throw usageError('This server is a command, and so is not signed in to by OAuth.');
    leaveOut('headers', headers);
    const [program, ...more] = await wordsOf(command);
    return { type: 'stdio', command: program, args: Array.isArray(args) ? more.concat(args) : args, env, cwd };
  }
  for (const [what, given] of Object.entries({ arguments: args, variables: env, folder: cwd })) leaveOut(what, given);
  return {
    type: type === 'http' ? 'streamable-http' : (type ?? (openapi ? 'openapi' : 'auto')),
    url,
    headers,
    oauth,
    openapi,
  };
}

async function fromFlags(options: Options, name?: string, target?: string, args?: string[]): Promise<JsonObject> {
  const isRest = options.openapi !== undefined;
  if (!isRest && hasRestOptions(options))
    throw usageError('The flags of a REST service need its description, in --openapi.');
  if (isRest && (target ?? options.transport) !== undefined)
    throw usageError(
      'With --openapi, give no command, address or transport. The base of its paths goes in --base-url.',
    );
  if (name === undefined || (target === undefined && !isRest)) {
    throw usageError('Give a name, and a command or an address. Or give a whole definition with --json.');
  }
  const { fields, program, headers } = serverFieldsIn(options);
  const { transport: type, disabled, autoStart } = options;
  const isAddress = type === undefined ? /^https?:\/\//i.test(target ?? '') : type !== 'stdio';
  const way = { type, command: target, url: isAddress ? target : undefined, args, ...program, headers };
  const service = isRest && { url: options.baseUrl, openapi: await openApiIn(options) };
  const connection = await connectionOf({ ...way, ...service, oauth: await oauthIn(options) });
  const enabled = disabled ? false : autoStart;
  return { name, enabled, ...fields, connection, perUser: perUserIn(options), limits: limitsIn(options) };
}

/** MCP-Hub-Lite's flat form, whose timeout is in seconds, or else the form of the REST API. */
async function fromJson(given: JsonObject): Promise<JsonObject> {
  if ('connection' in given) return given;
  const { type, command, url, args, env, cwd, headers, oauth, openapi, timeout, ...rest } = given;
  if (timeout !== undefined && typeof timeout !== 'number') throw usageError('"timeout" must be a number of seconds.');
  const connection = await connectionOf({ type, command, url, args, env, cwd, headers, oauth, openapi });
  return { ...rest, connection, ...(timeout && { options: { timeout: Math.round(timeout * 1000) } }) };
}

/** Such a flag would be dropped, and a server that was to be added with --disabled would start. */
function refuseBesideDefinition(command: Command): void {
  const hasMore = command.args.length > 0 || fieldFlagsGiven(command).length > 0;
  if (hasMore && typeof command.opts().json === 'object')
    throw usageError('With a definition in --json, give nothing else. Put every field in the definition.');
}

async function add(options: Options, name?: string, target?: string, args?: string[]): Promise<void> {
  const { json } = options;
  const body = typeof json === 'object' ? await fromJson(json.value) : await fromFlags(options, name, target, args);
  const hub = await connect(options);
  const server = await waiting(options, String(body.name), (query) =>
    hub.call<ShownServer>('POST', 'servers', { body, query }),
  );
  if (json === true) printJson(server);
  else tell(`The server "${server.name}" was added, ${outcomeOf(server, options)}.`);
}

export function outcomeOf({ enabled, perUser, status }: ShownServer, { wait }: WaitOptions): string {
  if (!enabled) return 'and is disabled until `toolway servers enable`';
  if (perUser) return 'and each user connects to it in the console or with `toolway connections`';
  if (wait && status.held > 0)
    return `and ${counted(status.held, 'definition')} of it must pass \`toolway review\` first`;
  return wait ? `and has ${counted(status.counts.tools, 'tool')}` : 'and `toolway list` shows how it starts';
}

/** After a change to a server, since an upgrade can take tools away from clients. */
export function tellHeld({ status }: ShownServer): void {
  if (status.held > 0)
    tell(`A review keeps ${counted(status.held, 'definition')} of it from clients. See \`toolway review list\`.`);
}

/** `words` is what follows "toolway" in its examples. */
export function defineInstall(parent: Command, words: string): void {
  const usage = `${words.split(' ').at(-1) ?? ''} [name] [command-or-url] [args...]`;
  const command = define(parent, usage, 'add a server', [
    `${words} files --wait -- npx -y @modelcontextprotocol/server-filesystem /srv/docs`,
    `${words} github "npx -y @modelcontextprotocol/server-github" --env GITHUB_TOKEN`,
    `${words} wiki https://wiki.example.com/mcp -H 'Authorization: Bearer \${WIKI_TOKEN}'`,
    `${words} tracker https://tracker.example.com/mcp --per-user-oauth`,
    `${words} shop --openapi https://shop.example.com/openapi.json --auth header:X-Api-Key --auth-secret ask`,
    `${words} --json '{"name": "time", "command": "uvx mcp-server-time"}'`,
  ])
    .showHelpAfterError('Put "--" before a command that has flags of its own. Add --help for usage and examples.')
    .option('-t, --transport <type>', `${TRANSPORTS.join(', ')} (default: by what is given)`, oneOf(...TRANSPORTS));
  addWaitOptions(addCredentialOptions(addRestOptions(addLimitOptions(addServerOptions(command)))))
    .option('--disabled', 'add it disabled')
    .option('-a, --auto-start', 'start it, as is the default')
    .option('--no-auto-start', 'the same as --disabled')
    .option(
      '-j, --json [definition]',
      'a whole definition, or @FILE; with none, answer in JSON',
      jsonArgument('--json'),
    );
  addHubOptions(command).hook('preAction', refuseBesideDefinition).action(act(add));
}

export const install: Family = (program) => defineInstall(program, 'install');
