import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ServersService } from '@toolway/servers';
import { SettingsService } from '@toolway/settings';
import { stopCommands, toolway } from './support/command.ts';
import { prepareStorage } from './support/database.ts';
import { call, fixture, namesOf, startHub, stopHubs } from './support/hub.ts';
import { freePort } from './support/loopback.ts';
import { exchange, initialize, message, post, STATELESS, toolCall } from './support/wire.ts';

const version = '1.1.0';
const lineOf = ({ command, args }) => [command, ...args].map((part) => `"${part}"`).join(' ');

let hub;
const apply = async (config) => {
  const { applied, problems, notes } = await hub.apply(config);
  expect([applied, problems]).toEqual([true, []]);
  await hub.ready();
  return notes;
};
const serverOf = (name) => hub.app.get(ServersService).current.find((one) => one.name === name);
const envOf = async (client, serverName, tags?) =>
  JSON.parse(await call(client, 'call_tool', { serverName, toolName: 'env', requestOptions: { tags } }));
const guideFor = async (headers = {}) =>
  (await post(`${hub.url}/mcp`, message('resources/read', { uri: 'hub://use-guide' }), { ...STATELESS, ...headers }))
    .json.result.contents[0].text;

describe('a file of MCP-Hub-Lite', () => {
  beforeAll(async () => {
    hub = await startHub({ config: { version, servers: {} }, variables: { WORD: 'expanded' } });
  });
  afterAll(stopHubs);

  test('as it is stored: system tools with no key, pins, instances by tag, and literal text', async () => {
    const env = { A: '${WORD}', B: '$WORD', STAGE: 'none' };
    const instanceOf = (index, stage) => ({
      id: `tools-${stage}`,
      index,
      pid: 1,
      env: { STAGE: stage },
      headers: {},
      tags: { stage },
    });
    const template = { type: 'stdio', ...fixture(), env, headers: {}, timeout: 20_000, aggregatedTools: ['echo'] };
    const notes = await apply({
      version,
      system: { language: 'zh', theme: 'dark', startup: { readyTimeout: 90_000 } },
      servers: {
        tools: {
          template,
          instanceSelectionStrategy: 'tag-match-unique',
          instances: [instanceOf(0, 'dev'), instanceOf(1, 'prod')],
          tagDefinitions: [],
        },
      },
    });
    expect(notes).toEqual([expect.stringContaining('system.theme is not acted on')]);
    expect(serverOf('tools').options).toMatchObject({ timeout: 20_000, startTimeout: 90_000 });

    const client = await hub.connect('/mcp', {});
    const names = await namesOf(client);
    expect(names).toEqual(expect.arrayContaining(['list_servers', 'call_tool', 'tools-echo']));
    expect(names).not.toContain('tools-env');
    expect(await envOf(client, 'tools', { stage: 'prod' })).toMatchObject({ ...env, STAGE: 'prod' });
    expect(await guideFor({ 'accept-language': 'en' })).toContain('如何使用');
  });

  test('of version 1.0: its list of tools pins, and hides nothing', async () => {
    const flat = { ...fixture(), type: 'stdio', enabled: true, tags: { team: 'a' }, allowedTools: ['echo'] };
    await apply({ version: '1.0.0', servers: { old: flat, off: { ...flat, enabled: false } } });
    const client = await hub.connect('/mcp', {});
    expect((await namesOf(client)).filter((name) => name.includes('-'))).toEqual(['old-echo']);
    expect(await envOf(client, 'old', { team: 'a' })).toHaveProperty('PATH');
    expect(serverOf('old').instanceSelectionStrategy).toBe('random');
  });

  describe('in the form of its README', () => {
    let config;
    beforeAll(async () => {
      const port = await freePort();
      const managed = {
        id: 'one',
        name: 'Over HTTP',
        transport: 'streamable-http',
        endpoint: `http://127.0.0.1:${port}/mcp`,
        allowedTools: [],
        instances: [{ index: 0, displayName: 'Only', enabled: true, env: { STAGE: 'only' } }],
        managedProcess: {
          command: lineOf(fixture('--http', '--port', String(port))),
          managedMode: 'direct',
          processType: 'streamable-http',
        },
      };
      const piped = {
        id: 'two',
        name: 'piped',
        transport: 'stdio',
        managedProcess: { command: lineOf(fixture()), processType: 'stdio' },
      };
      config = {
        version,
        servers: [managed, piped],
        settings: { language: { current: 'ja-JP', autoDetect: true, fallback: 'zh-CN' }, logging: { level: 'warn' } },
        system: {
          session: {
            defaultSessionMode: 'stateful',
            sessionModeRules: { stateful: ['Keeper'], stateless: ['Forgetter'] },
          },
        },
        gateway: { proxyTimeout: 30_000, rateLimit: { enabled: false, maxRequests: 2, windowMs: 3_600_000 } },
      };
      expect(await apply(config)).toEqual([]);
    });

    test('starts each process from its command line', async () => {
      const client = await hub.connect('/mcp', {});
      expect(await envOf(client, 'Over HTTP')).toMatchObject({ STAGE: 'only' });
      expect(await envOf(client, 'piped')).toHaveProperty('PATH');
      expect(hub.app.get(SettingsService).current['logging.level']).toBe('warn');
    });

    test('chooses the session mode by User-Agent', async () => {
      const sessionFor = async (agent) =>
        (await post(`${hub.url}/mcp`, initialize(), { 'user-agent': agent })).headers['mcp-session-id'];
      expect([await sessionFor('forgetter/2'), await sessionFor('Keeper')]).toEqual([undefined, expect.any(String)]);
      expect((await exchange(`${hub.url}/mcp`, { method: 'GET', headers: { 'user-agent': 'Forgetter' } })).status).toBe(
        405,
      );
    });

    test("speaks its fallback language, or the client's", async () => {
      expect(await guideFor()).toContain('如何使用');
      expect(await guideFor({ 'accept-language': 'en-GB' })).toContain('How to use');
    });

    test('keeps a server that is renamed', async () => {
      const { id } = serverOf('piped');
      await apply({ ...config, servers: [config.servers[0], { ...config.servers[1], name: 'renamed' }] });
      expect(serverOf('renamed').id).toBe(id);
    });

    test('limits the time of a call, and the rate of each client', async () => {
      await apply({
        ...config,
        gateway: { proxyTimeout: 200, rateLimit: { ...config.gateway.rateLimit, enabled: true } },
      });
      const sleep = toolCall('call_tool', { serverName: 'piped', toolName: 'sleep', toolArgs: { ms: 30_000 } });
      const textOf = async (headers = {}) => (await post(`${hub.url}/mcp`, sleep, { ...STATELESS, ...headers })).text;
      expect([await textOf(), await textOf()]).toEqual([
        expect.stringContaining('200 ms'),
        expect.stringContaining('200 ms'),
      ]);
      expect(await textOf()).toContain('Anonymous access is at its limit of 2 calls in 3600 s');
      expect(await textOf({ authorization: `Bearer ${hub.key}` })).toContain('200 ms');
    });
  });

  test('admits only its networks, which by default are the private ones', async () => {
    const statusFrom = async (remoteAddress, url = '/mcp') => {
      const headers = { host: 'localhost', authorization: `Bearer ${hub.key}`, ...STATELESS };
      const response = await hub.app.inject({ method: 'POST', url, remoteAddress, headers, payload: message('ping') });
      return response.statusCode;
    };
    const statuses = (...addresses) => Promise.all(addresses.map((address) => statusFrom(address)));
    await apply({ version, servers: {} });
    expect(await statuses('::1', '::ffff:192.168.3.4', '203.0.113.9')).toEqual([200, 200, 403]);
    expect(await statusFrom('203.0.113.9', '/api/v1/auth/login')).toBe(403);

    await apply({ version, servers: {}, security: { allowedNetworks: [] } });
    expect(await statuses('203.0.113.9')).toEqual([200]);

    const { problems } = await hub.apply({ version, servers: {}, security: { allowedNetworks: ['office'] } });
    expect(problems).toEqual([expect.stringContaining('allowedNetworks[0] must be an IP address')]);
    expect(await statuses('127.0.0.1', '192.168.3.4')).toEqual([200, 403]);
  });
});

test('the file in the home folder is found, and its port is kept while it is broken', async () => {
  const storage = await prepareStorage();
  const folder = join(storage.dataDir, '.mcp-hub-lite', 'config');
  const port = await freePort();
  const start = () =>
    toolway(['start', '--data-dir', storage.dataDir], {
      cwd: storage.dataDir,
      variables: { ...storage.variables, PORT: '' },
    });
  try {
    await mkdir(folder, { recursive: true });
    for (const text of [JSON.stringify({ version, system: { host: '127.0.0.1', port }, servers: {} }), '{']) {
      await writeFile(join(folder, '.mcp-hub.json'), text);
      const command = start();
      expect(await command.printed(/running at (\S+)/)).toBe(`http://127.0.0.1:${port}`);
      await command.printed(/\.mcp-hub\.json/);
      await command.stop();
    }
  } finally {
    await stopCommands();
    await storage.dispose();
  }
});
