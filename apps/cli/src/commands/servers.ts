import type { ServerTest, ShownEntry, ShownServer } from '@toolway/admin-api';
import { Option, type Command } from 'commander';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { CommandError, usageError } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { countWaiting } from '../hub/waiting-versions.ts';
import { repeated } from '../input/values.ts';
import { withProgress } from '../output/progress.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, tell } from '../output/terminal.ts';
import { counted, yesOrNo } from '../output/words.ts';
import { Collection, type ChangeOptions } from './collection.ts';
import { addCredentialOptions, oauthIn, perUserIn, type CredentialOptions } from './credential-flags.ts';
import { addLimitOptions, limitsIn, type LimitOptions } from './grants.ts';
import { defineInstall, tellHeld } from './install.ts';
import { addRestOptions, hasRestOptions, restPatchIn, type RestOptions } from './rest-flags.ts';
import { addServerOptions, serverFieldsIn, type ServerOptions } from './server-flags.ts';
import { defineSignIn, signInOf } from './server-sign-in.ts';
import { printServer, SERVER_COLUMNS } from './server-views.ts';
import { addWaitOptions, waiting, type WaitOptions } from './waiting.ts';

interface SetOptions extends ChangeOptions, ServerOptions, CredentialOptions, RestOptions, WaitOptions, LimitOptions {
  name?: string;
  unsetEnv?: string[];
  enableTool?: string[];
  disableTool?: string[];
  markReadOnly?: string[];
  markNotReadOnly?: string[];
  unmark?: string[];
}

type ControlOptions = OutputOptions & WaitOptions & { instance?: string; replica?: string; force?: true };

const SERVERS = new Collection<ShownServer>('server', SERVER_COLUMNS);

const each = <Value>(names: string[] | undefined, value: Value): Record<string, Value> =>
  Object.fromEntries((names ?? []).map((name) => [name, value]));

async function connectionPatch({ connection }: ShownServer, options: SetOptions): Promise<object> {
  if (connection.type !== 'openapi' && hasRestOptions(options))
    throw usageError('This server is no REST service, and so does not take those flags.');
  const { program, headers } = serverFieldsIn(options);
  const oauth = await oauthIn(options);
  const changed = { ...program, env: { ...program.env, ...each(options.unsetEnv, null) } };
  if (connection.type === 'stdio') {
    if (headers) throw usageError('This server is a command, and so has no headers.');
    if (oauth !== undefined) throw usageError('This server is a command, and so is not signed in to by OAuth.');
    return changed;
  }
  if (connection.type === 'library') {
    if ([headers, oauth, options.env, options.unsetEnv, options.cwd].every((given) => given === undefined)) return {};
    throw usageError('This server is a library, and so has no headers, sign-in, variables or working directory.');
  }
  if (!connection.managedProcess && (options.env ?? options.unsetEnv ?? options.cwd)) {
    throw usageError('This server is an address, and so has no variables or working directory.');
  }
  // A client proves itself in one way, so the one that is given takes the other's place.
  const dropped = {
    ...(options.oauthClientSecret && { privateKey: null }),
    ...(options.oauthPrivateKey && { clientSecret: null }),
  };
  const service = connection.openapi && (await restPatchIn(options, connection.openapi.security !== undefined));
  return { ...service, headers, oauth: oauth && { ...oauth, ...dropped }, managedProcess: changed };
}

async function toolsPatch(hub: HubClient, server: ShownServer, options: SetOptions): Promise<object> {
  const marks = Object.entries({
    ...each(
      options.unmark?.filter((tool) => Object.hasOwn(server.tools, tool)),
      null,
    ),
    ...each(options.markReadOnly, true),
    ...each(options.markNotReadOnly, false),
  });
  const known = marks.length > 0 ? await hub.list<ShownEntry>(pathOf('servers', server.id, 'catalog')) : [];
  // A tool's new override would take the place of one that keeps it off under another name.
  const isOff = (tool: string): boolean => known.some(({ ownName, enabled }) => ownName === tool && !enabled);
  const patch = new Map<string, object>(
    marks.map(([tool, readOnly]) => [tool, { readOnly, ...(isOff(tool) && { enabled: false }) }]),
  );
  for (const [tool, enabled] of Object.entries({
    ...each(options.enableTool, true),
    ...each(options.disableTool, false),
  }))
    patch.set(tool, { ...patch.get(tool), enabled });
  return Object.fromEntries(patch);
}

async function set(hub: HubClient, options: SetOptions, name: string): Promise<void> {
  const before = await hub.get<ShownServer>(pathOf('servers', name));
  const fields = {
    ...serverFieldsIn(options).fields,
    name: options.name,
    connection: await connectionPatch(before, options),
    perUser: perUserIn(options, before.perUser),
    limits: limitsIn(options, null),
    tools: await toolsPatch(hub, before, options),
  };
  const server = await waiting(options, name, (query) => SERVERS.patch(hub, name, fields, options.patch, { query }));
  SERVERS.done(options, server, name, 'was changed');
  for (const problem of server.status.problems) tell(problem);
  if (options.wait) tellHeld(server);
}

const setEnabled = (enabled: boolean) => async (hub: HubClient, options: ControlOptions, name: string) => {
  const server = await waiting(options, name, (query) => SERVERS.patch(hub, name, { enabled }, undefined, { query }));
  SERVERS.done(options, server, name, enabled ? `is enabled, and ${server.status.state}` : 'is disabled');
};

/** The server's own state is that of its best instance, which may be one that the order has left alone. */
function stateWithin({ status }: ShownServer, { instance, replica }: ControlOptions): string {
  if ((instance ?? replica) === undefined) return status.state;
  const meant = status.instances.filter(
    (one) => (instance ?? one.id) === one.id && (replica ?? one.replica) === one.replica,
  );
  return [...new Set(meant.map(({ state }) => state))].join(' or ') || 'in an unknown state';
}

const placeOf = ({ instance, replica }: ControlOptions): string =>
  (instance === undefined ? '' : ` in instance "${instance}"`) + (replica === undefined ? '' : ` on "${replica}"`);

const control = (verb: string) => async (hub: HubClient, options: ControlOptions, name: string) => {
  const { instance, replica, force } = options;
  const server = await waiting(
    options,
    name,
    (query) =>
      hub.call<ShownServer>('POST', pathOf('servers', name, verb), { query: { ...query, instance, replica, force } }),
    verb === 'stop' ? 'stopped' : 'ready',
  );
  const state = verb === 'restart' && !options.wait ? 'restarting' : stateWithin(server, options);
  SERVERS.done(options, server, name, `is ${state}${placeOf(options)}`);
};

async function tools(hub: HubClient, { json }: OutputOptions, name: string): Promise<void> {
  const entries = await hub.list<ShownEntry>(pathOf('servers', name, 'catalog'));
  if (json) printJson(entries);
  else if (entries.length === 0) tell(`No tools of "${name}" are known.`);
  else {
    printTable(entries, {
      tool: ({ ownName }) => ownName,
      'public name': (entry) => entry.name,
      enabled: ({ enabled }) => yesOrNo(enabled),
      'read-only': ({ readOnly }) => yesOrNo(readOnly),
      description: ({ description }) => description,
    });
    const { held } = (await hub.get<ShownServer>(pathOf('servers', name))).status;
    if (held > 0)
      tell(`A review keeps ${counted(held, 'definition')} of it from clients. \`toolway review history\` says which.`);
  }
}

async function test(hub: HubClient, { json }: OutputOptions, server: string): Promise<void> {
  const body = await hub.get<ShownServer>(pathOf('servers', server));
  const testing = hub.call<ServerTest>('POST', 'servers/test', { body, query: { server } });
  const { failure, ...trial } = await withProgress(`Testing "${server}"`, testing);
  if (json) printJson({ ...trial, failure });
  if (failure) throw new CommandError([`${failure.reason} ${failure.remedy}`, ...trial.output].join('\n'));
  const speaks = ['openapi', 'library'].includes(body.connection.type) ? '' : `speaks ${trial.mcpRevision} and `;
  if (!json) print(`"${server}" works. It ${speaks}has ${counted(trial.tools.length, 'tool')}.`);
}

function defineControls(family: Command): void {
  const descriptions = {
    start: 'start a server that was stopped or has failed',
    stop: 'stop a server until it is started, or the hub restarts',
    restart: 'restart a server',
  };
  for (const [verb, description] of Object.entries(descriptions)) {
    const command = defineOnHub(family, `${verb} <server>`, description, [`servers ${verb} files --wait`]);
    addWaitOptions(command, verb === 'stop' ? 'stopped' : 'ready')
      .option('--instance <id>', 'only this instance')
      .option('--replica <name>', 'only on this replica');
    if (verb !== 'start') command.option('--force', 'fail the calls in flight, instead of waiting for them');
    command.action(onHub(control(verb)));
  }
}

export const servers: Family = (program) => {
  const changing = [
    'servers set files --disable-tool write_file',
    'servers set github --env GITHUB_TOKEN --wait',
    `servers set wiki --patch '{"connection": {"url": "https://wiki.example.com/v2/mcp"}}'`,
  ];
  const family = define(program, 'servers', 'manage servers', [
    'servers show files',
    ...changing,
    'servers connect tracker',
  ]);
  SERVERS.defineList(family);
  SERVERS.defineShow(family, async (server, hub) =>
    printServer(server, await signInOf(hub, server), await countWaiting(hub, server)),
  );
  defineOnHub(family, 'tools <server>', "list a server's tools, enabled or not").action(onHub(tools));
  defineInstall(family, 'servers add');
  const setting = addCredentialOptions(
    addRestOptions(addServerOptions(SERVERS.defineSet(family, changing)), { mayUndo: true }),
    { mayUndo: true },
  );
  addWaitOptions(addLimitOptions(setting))
    .option('--no-start-on-demand', 'keep it running')
    .option('--unset-env <NAME>', 'remove a variable (repeatable)', repeated)
    .option('--enable-tool <tool>', 'switch a tool on (repeatable)', repeated)
    .option('--disable-tool <tool>', 'switch a tool off (repeatable)', repeated)
    .option('--mark-read-only <tool>', 'take a tool as read-only, whatever its server claims (repeatable)', repeated)
    .option('--mark-not-read-only <tool>', 'the opposite (repeatable)', repeated)
    .option('--unmark <tool>', "go by the server's own claim again (repeatable)", repeated)
    .action(onHub(set));
  addWaitOptions(defineOnHub(family, 'enable <server>', 'enable a server')).action(onHub(setEnabled(true)));
  defineOnHub(family, 'disable <server>', 'disable a server').action(onHub(setEnabled(false)));
  defineControls(family);
  defineSignIn(family);
  defineOnHub(family, 'test <server>', 'run a copy of a server once, to see whether it works').action(onHub(test));
  SERVERS.defineRemove(family, { mayBeInUse: true });
};

export const list: Family = (program) => {
  defineOnHub(program, 'list', 'list the servers', ['list', 'list --json'])
    .addOption(new Option('--format <format>', 'json is the same as --json').choices(['table', 'json']))
    .action(
      onHub((hub, { json, format }: OutputOptions & { format?: string }) =>
        SERVERS.printAll(hub, { json: json ?? format === 'json' }),
      ),
    );
};
