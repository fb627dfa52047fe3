import * as modern from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import {
  ElicitRequestSchema,
  ResourceUpdatedNotificationSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { startApiHub } from './support/api.ts';
import { cliOn } from './support/cli.ts';
import { TOOLWAY } from './support/command.ts';
import { call, countsOf, fixture, namesOf, offering, stopHubs, textOf } from './support/hub.ts';
import { SDK_FIXTURE, until } from './support/upstreams.ts';
import { initialize, message, modernRequest, notification, toolCall } from './support/wire.ts';

const BIG = '12345678901234567890123';
const QUESTION = {
  method: 'elicitation/create',
  params: { message: 'Go on?', requestedSchema: { type: 'object', properties: {} } },
};
const ROUTED = {
  name: 'routed',
  inputSchema: { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } },
};
const capabilities = { elicitation: { form: {} } };

let hub;
let cli;
const clients = [];

const launch = (args: string[], variables = {}) => ({
  command: process.execPath,
  args: [TOOLWAY, 'stdio', ...args],
  env: { ...cli.env, ...variables },
});

async function legacyClient(args: string[] = [], variables = {}) {
  const client = new Client({ name: 'bridged', version: '1' }, { capabilities });
  clients.push(client);
  await client.connect(new StdioClientTransport(launch(args, variables)));
  return client;
}

async function modernClient() {
  const client = new modern.Client(
    { name: 'bridged', version: '2' },
    { capabilities, versionNegotiation: { mode: { pin: '2026-07-28' } } },
  );
  clients.push(client);
  await client.connect(new ModernTransport(launch([])));
  return client;
}

/** Every line of the output, once the input has ended. */
async function piped(lines: unknown[]) {
  const input = lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\r\n');
  return (await cli.ok('stdio', { input })).trimEnd().split('\n');
}

async function expectCancellation(client, callSlowly: (options: object) => Promise<unknown>) {
  const { cancellations } = await countsOf(client, 'a');
  const controller = new AbortController();
  await expect(callSlowly({ signal: controller.signal, onprogress: () => controller.abort() })).rejects.toThrow();
  await until(async () => (await countsOf(client, 'a')).cancellations > cancellations);
}

beforeAll(async () => {
  const mcpServers = {
    a: fixture(),
    // After a cancelled call, the hub cannot tell whom a process's question is for.
    asker: fixture(),
    区域: offering(ROUTED),
    sdk: { command: process.execPath, args: [SDK_FIXTURE, '--stdio'] },
  };
  const systemConfig = { routing: { bearerAuthHeaderName: 'X-Key' } };
  hub = await startApiHub({ config: { mcpServers, systemConfig }, variables: { BASE_PATH: '/hub' } });
  // The bridge must ask for a session, whatever clients get by default.
  await hub.admin.patch('settings', { 'sessions.defaultMode': 'stateless' });
  cli = cliOn(hub.storage.dataDir);
  await hub.ready();
});
afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));
afterAll(stopHubs);

test('a legacy client gets progress, questions and list changes, can cancel, and leaves no session', async () => {
  const client = await legacyClient();
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'decline' }));
  expect(JSON.parse(await call(client, 'a-ask', QUESTION)).result).toEqual({ action: 'decline' });

  const changed = new Promise((resolve) => client.setNotificationHandler(ToolListChangedNotificationSchema, resolve));
  await namesOf(client);
  await call(client, 'a-set_tools', { tools: [{ name: 'new', inputSchema: { type: 'object' } }] });
  await changed;
  await expectCancellation(client, (options) =>
    client.callTool({ name: 'a-sleep', arguments: { ms: 50_000 } }, undefined, options),
  );

  expect(await hub.admin.items('clients')).toMatchObject([
    { name: expect.stringContaining('bridged'), principalName: 'local admin' },
  ]);
  await client.close();
  await until(async () => (await hub.admin.items('clients')).length === 0);
});

test('a session that the hub has ended is opened anew, with its subscriptions', async () => {
  const client = await legacyClient(['sdk']);
  let updates = 0;
  client.setNotificationHandler(ResourceUpdatedNotificationSchema, () => void updates++);
  await client.subscribeResource({ uri: 'test://watched-resource' });
  const [{ id }] = await hub.admin.items('clients');
  await hub.admin.delete(`clients/${id}`);
  await call(client, 'test_trigger_resource_change');
  await until(() => updates > 0);
});

test('a modern client gets progress, questions and list changes, and can cancel', async () => {
  const client = await modernClient();
  client.setRequestHandler('elicitation/create', () => ({ action: 'decline' }));
  expect(JSON.parse(await call(client, 'asker-ask', QUESTION)).result).toEqual({ action: 'decline' });

  const changed = new Promise((resolve) => client.setNotificationHandler('notifications/tools/list_changed', resolve));
  await client.listen({ toolsListChanged: true });
  await call(client, 'a-set_tools', { tools: [] });
  await changed;
  await expectCancellation(client, (options) =>
    client.callTool({ name: 'a-sleep', arguments: { ms: 50_000 } }, options),
  );
});

test('a modern call gets the headers that its schema asks for, though its client never listed it', async () => {
  const [{ name }] = await hub.admin.items(`catalog?server=${encodeURIComponent('区域')}`);
  const [answer] = await piped([modernRequest('tools/call', { name, arguments: { region: '华东' } }).body]);
  expect(textOf(JSON.parse(answer).result)).toBe('fixture:routed');
});

test('piped lines are all answered, with every digit and nothing but protocol', async () => {
  const result = `{"content":[],"structuredContent":{"n":${BIG}}}`;
  const lines = await piped([
    initialize(),
    notification('notifications/initialized'),
    '',
    'not json',
    `{"jsonrpc":"2.0","id":${BIG},"method":"tools/call","params":{"name":"a-reply","arguments":{"result":${result}}}}`,
    message('no/such', {}, 'last'),
  ]);
  expect(lines).toHaveLength(4);
  expect(lines).toContain(`{"jsonrpc":"2.0","id":${BIG},"result":${result}}`);
  const codes = lines.map((line) => JSON.parse(line)).flatMap(({ id, error }) => (error ? [[id, error.code]] : []));
  expect(codes).toEqual([
    [null, -32700],
    ['last', -32601],
  ]);
});

test('a flood of requests is answered in full', async () => {
  const calls = Array.from({ length: 1500 }, (_, id) => toolCall('a-echo', { text: String(id) }, id));
  const answers = (await piped(calls)).map((line) => JSON.parse(line));
  expect(answers.filter(({ id, result }) => result && textOf(result) === String(id))).toHaveLength(calls.length);
});

test('a cancellation holds, however closely it follows a large request', async () => {
  const slow = toolCall('a-sleep', { ms: 50_000, padding: 'x'.repeat(2 ** 20) }, 'slow');
  const lines = await piped([initialize(), slow, notification('notifications/cancelled', { requestId: 'slow' })]);
  expect(lines.join()).not.toContain('slept');
});

test('a key limits what it reaches, here and from elsewhere, until it is revoked', async () => {
  const { token: TOOLWAY_KEY } = await hub.admin.post('keys', { name: 'narrow', grant: { servers: ['区域'] } });
  const local = await legacyClient([], { TOOLWAY_KEY });
  const remote = await legacyClient(
    ['--url', `${hub.url}/mcp/${encodeURIComponent('区域')}`, '--key-header', 'X-Key'],
    { TOOLWAY_KEY },
  );
  expect(await namesOf(local)).toHaveLength(1);
  expect(await namesOf(remote)).toEqual(['routed']);
  await hub.admin.delete('keys/narrow');
  for (const client of [local, remote])
    await expect(client.listTools()).rejects.toThrow(/key is unknown.*toolway keys add/);
});

test('--smart chooses the mode', async () => {
  expect(await namesOf(await legacyClient(['a', '--smart']))).toContain('search_tools');
});

test.each(['modern', 'legacy'])(
  'a hub that has its own entry as a %s server offers no tool twice',
  async (protocol) => {
    const name = `self-${protocol}`;
    const { command, args } = launch(['--data-dir', hub.storage.dataDir]);
    await hub.admin.put(`servers/${name}?wait=ready`, { connection: { type: 'stdio', command, args, protocol } });
    try {
      expect(await hub.admin.items(`catalog?server=${name}`)).toEqual([]);
      const { status } = await hub.admin.get(`servers/${name}`);
      expect(status.problems).toEqual([expect.stringContaining('leads back to this one')]);
    } finally {
      await hub.admin.delete(`servers/${name}`);
    }
  },
);

test('what cannot work ends the command at once, with nothing on stdout', () =>
  Promise.all([
    cli.fails('stdio absent', 5, /"absent" names no group or server/),
    cli.fails('stdio a/..', 2, /names no group or server/),
    cli.fails('stdio', 2, /set, but empty/, { variables: { TOOLWAY_KEY: '' } }),
    cli.fails('--token any stdio', 2, /takes a key/),
    cli.fails('stdio --key wrong', 4, /key is unknown/),
    cli.fails(`stdio --url ${hub.url}`, 4, /TOOLWAY_KEY/),
  ]));
