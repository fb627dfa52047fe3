import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isAlive, ROOT, run, stopCommands, toolway } from './support/command.ts';
import { prepareEmbeddedStorage, prepareStorage, TEST_DATABASE_URL } from './support/database.ts';
import { bearer, fixture } from './support/hub.ts';
import { cleanUp, listen, until } from './support/upstreams.ts';
import { post, STATELESS, toolCall } from './support/wire.ts';

const ADDRESS = /running at (\S+)/;
const KEY = /MCP key +(\S+)/;

let storage;

const start = (args = [], variables = {}) =>
  toolway(['start', '--data-dir', storage.dataDir, ...args], {
    cwd: storage.dataDir,
    variables: { ...storage.variables, ...variables },
  });
const writeConfig = (text) => writeFile(join(storage.dataDir, 'mcp_settings.json'), text);
const childPid = async (url, key) =>
  Number((await post(`${url}/mcp`, toolCall('a-pid'), { ...bearer(key), ...STATELESS })).json.result.content[0].text);

async function expectRefusal(command, message) {
  expect(await command.exitCode).toBe(1);
  const told = command.stderr.split('\n').filter((line) => line && !line.startsWith('{"level"') && !line.endsWith('…'));
  expect(told).toEqual([expect.stringMatching(message)]);
  expect(command.stdout).toBe('');
}

beforeEach(async () => {
  storage = await prepareStorage();
  const mcpServers = {
    a: { ...fixture(), disabledTools: ['crahs'] },
    off: { ...fixture(), enabled: false },
    lost: { command: 'toolway-no-such' },
  };
  await writeConfig(JSON.stringify({ mcpServers }));
});
afterEach(async () => {
  await stopCommands();
  await cleanUp();
  await storage.dispose();
});

test('the first start prints what is needed to connect, and the next keeps it', async () => {
  const first = start();
  await first.printed(/ {2}a +ready, \d+ tools/);
  await first.printed(/no tool "crahs" to disable. Did you mean "crash"/);
  await first.printed(/lost +failed: .*toolway-no-such/);
  expect(first.stdout).toMatch(/off +disabled/);
  const key = await first.printed(KEY);
  const { toolway: snippet } = JSON.parse(/^ {2}\{$.*^ {2}\}$/ms.exec(first.stdout)[0]).mcpServers;
  const call = toolCall('call_tool', { toolName: 'pid' });
  const pid = Number((await post(snippet.url, call, { ...snippet.headers, ...STATELESS })).json.result.content[0].text);
  expect(isAlive(pid)).toBe(true);

  expect(await first.stop()).toBe(0);
  expect(isAlive(pid)).toBe(false);
  for (const secret of [key, await first.printed(/Password +(\S+)/)]) expect(first.stderr).not.toContain(secret);

  await writeConfig('{\n  "mcpServers": {\n    "a": oops');
  const second = start();
  expect(await childPid(await second.printed(ADDRESS), key)).toBeGreaterThan(0);
  expect(second.stdout).toMatch(/Problem .*line 3, column 10/);
  expect(second.stdout).not.toMatch(/Password|MCP key/);
  expect(await second.stop('SIGINT')).toBe(0);
});

test('with ADMIN_PASSWORD and no terminal, no credential is made or printed', async () => {
  const hub = start([], { ADMIN_PASSWORD: 'chosen-by-the-admin' });
  await hub.printed(/Servers/);
  expect(hub.stdout + hub.stderr).not.toMatch(/chosen-by-the-admin|tw_/);
});

(TEST_DATABASE_URL ? test : test.skip)("with the settings of MCPHub's compose file, it names what to add", async () => {
  const { DATABASE_URL: dbUrl } = storage.variables;
  await writeConfig(
    JSON.stringify({
      mcpServers: { a: fixture() },
      users: [{ username: 'admin', password: '$2b$10$short', isAdmin: true }],
      systemConfig: { routing: { enableBearerAuth: false, bearerAuthKey: '' }, smartRouting: { enabled: true, dbUrl } },
    }),
  );
  const hub = start([], { DATABASE_URL: '', MCPHUB_DB_URL: dbUrl });
  const url = await hub.printed(ADDRESS);
  expect(hub.stdout).toMatch(/data volume.*TOOLWAY_SECRET_KEY/);
  expect(hub.stdout).toMatch(/need a key, or TOOLWAY_ALLOW_ANONYMOUS/);
  const relayed = { ...STATELESS, 'x-forwarded-for': '192.0.2.1' };
  expect((await post(`${url}/mcp`, toolCall('a-pid'), STATELESS)).status).toBe(200);
  expect((await post(`${url}/mcp`, toolCall('a-pid'), relayed)).status).toBe(401);
});

test('--daemon reports like a start, returns, and logs no credential', async () => {
  const starter = start(['--daemon']);
  const pid = Number(await starter.printed(/as process (\d+)/));
  try {
    expect(await starter.exitCode).toBe(0);
    const key = await starter.printed(KEY);
    const url = await starter.printed(ADDRESS);
    expect(await childPid(url, key)).toBeGreaterThan(0);
    expect(await readFile(join(storage.dataDir, 'toolway.log'), 'utf8')).not.toContain(key);
  } finally {
    process.kill(pid);
    await until(async () => (await readFile(join(storage.dataDir, 'toolway.log'), 'utf8')).includes('Hub stopped'));
  }
});

test.each([[[]], [['--daemon']]])('a taken port is one plain message %j', async (flags) => {
  const { port } = new URL((await listen(() => undefined)).url);
  await expectRefusal(start(['--port', port, ...flags]), /^Port \d+ on 127.0.0.1 is in use.*--port/);
});

test('a taken port is refused before anything is stored', async () => {
  const { port } = new URL((await listen(() => undefined)).url);
  const dataDir = join(storage.dataDir, 'new');
  await expectRefusal(start(['--port', port, '--data-dir', dataDir]), /is in use/);
  expect(existsSync(join(dataDir, 'secret.key'))).toBe(false);
});

test('a lost key is replaced in the way that start-up tells', async () => {
  const first = start();
  await first.printed(KEY);
  await first.stop();
  const second = start();
  const adding = toolway((await second.printed(/^ +toolway (keys add .*)$/m)).split(' '), { cwd: ROOT });
  const key = await adding.printed(/^(\S+)\n/);
  expect(await childPid(await second.printed(ADDRESS), key)).toBeGreaterThan(0);
  await second.stop();

  const third = start();
  await third.printed(/Servers/);
  expect(third.stdout).not.toContain('keys add');
});

test('SIGTERM to `npm start` stops the hub and its servers', async () => {
  // Without scripts, `prestart` does not build anew under the other tests.
  const flags = ['--data-dir', storage.dataDir, '--config', join(storage.dataDir, 'mcp_settings.json')];
  const npm = run('npm', ['--prefix', ROOT, '--ignore-scripts', '--no-update-notifier', 'start', '--', ...flags], {
    cwd: storage.dataDir,
    variables: storage.variables,
  });
  const pid = await childPid(await npm.printed(ADDRESS), await npm.printed(KEY));
  await npm.stop();
  expect(npm.stderr).toContain('Hub stopped');
  expect(isAlive(pid)).toBe(false);
});

test('a bad variable is one plain message', () =>
  expectRefusal(start([], { PORT: 'http' }), /^PORT must be a port number/));

test('an unreachable database is one plain message', async () => {
  const closed = await listen(() => undefined);
  await closed.stop();
  const DATABASE_URL = `postgres://me:secret-word@${new URL(closed.url).host}/db`;
  const hub = start([], { DATABASE_URL, TOOLWAY_DATABASE_WAIT: '0' });
  await expectRefusal(hub, /DATABASE_URL/);
  expect(hub.stderr).not.toContain('secret-word');
});

test('a data directory in use is one plain message', async () => {
  await storage.dispose();
  storage = await prepareEmbeddedStorage();
  await start().printed(ADDRESS);
  await expectRefusal(start(), /--data-dir/);
});
