import { apiAt } from './support/api.ts';
import { call, startHub, stopHubs } from './support/hub.ts';
import { freePort } from './support/loopback.ts';
import { pidOf, program as script, QUICK_PROBES, recorded, watch } from './support/supervision.ts';
import { cleanUp, listen, until } from './support/upstreams.ts';

const posix = process.platform === 'win32' ? test.skip : test;

let hub;
let client;

async function managed(...flags) {
  const port = await freePort();
  const { entry, ...record } = recorded('--http', '--port', String(port), ...flags);
  return { ...record, program: entry, url: `http://127.0.0.1:${port}/mcp` };
}

async function define(entry, servers = {}) {
  const { problems, notes } = await hub.apply({ mcpServers: { s: entry }, systemConfig: { servers } });
  expect([...problems, ...notes]).toEqual([]);
  return watch(hub, 's');
}

async function failureOf(entry) {
  const server = await define(entry);
  await until(() => server.report().lastFailure);
  return server.report().lastFailure;
}

beforeAll(async () => {
  hub = await startHub();
  client = await hub.connect();
});
afterEach(async () => {
  await hub.apply({ mcpServers: {} });
  await cleanUp();
});
afterAll(stopHubs);

test.each([
  ['managedProcess', ({ program, url }) => ({ url, managedProcess: program })],
  ['streamable-http-local', ({ program, url }) => ({ type: 'streamable-http-local', url, ...program })],
  [
    'a whole command line',
    ({ program: { command, args }, url }) => ({
      transport: 'streamable-http',
      endpoint: url,
      managedProcess: { command: [command, ...args].map((part) => `"${part}"`).join(' '), managedMode: 'npx' },
    }),
  ],
])('with %s the hub starts the process, waits until it listens, and ends it', async (_, entryOf) => {
  const slow = await managed('--listen-delay', '500');
  const server = await define(entryOf(slow));
  expect([await pidOf(client, 's')]).toEqual(slow.pids());
  expect(server.report()).toMatchObject({ pid: slow.pids()[0], lastFailure: undefined });
  expect(server.log()).toContainEqual(expect.objectContaining({ source: 'server', text: slow.url }));
  await hub.apply({ mcpServers: {} });
  await until(() => slow.alive().length === 0);
});

posix.each([
  ['streamable-http', '--http', '/mcp'],
  ['sse', '--sse', '/sse'],
])('a crash over %s is shown with its exit code and output, and it is started again', async (type, flag, path) => {
  const port = await freePort();
  const { entry, pids } = recorded(flag, '--port', String(port));
  // As with npx, the connection breaks before the hub's own child has exited.
  const command = script('runner', '"$@"; code=$?; sleep 0.02; exit $code');
  const managedProcess = { command, args: [entry.command, ...entry.args] };
  const server = await define({ type, url: `http://127.0.0.1:${port}${path}`, managedProcess });
  await expect(call(client, 's-crash')).rejects.toThrow('before it answered');
  await until(() => server.report().lastFailure);
  expect(server.report().lastFailure).toMatchObject({
    reason: 'The process exited with code 1.',
    output: expect.stringContaining('fixture: crashing'),
  });
  expect(await pidOf(client, 's')).toBe(pids()[1]);
});

test('with readyPatterns, an open port is not enough', async () => {
  const { program, url } = await managed();
  const entry = (pattern, startTimeout) => ({
    url,
    managedProcess: { ...program, readyPatterns: ['unrelated', pattern] },
    options: { startTimeout },
  });
  expect(await failureOf(entry('never said', 1500))).toMatchObject({
    code: 'start_timeout',
    remedy: expect.stringContaining('readyPatterns'),
  });
  await (await define(entry('http://127.0.0.1', 30_000))).becomes('ready');
});

test('a process that exits, or never listens, says so', async () => {
  const quitter = await managed('--exit-at-start', '4');
  expect(await failureOf({ url: quitter.url, managedProcess: quitter.program })).toMatchObject({
    reason: 'The process exited with code 4.',
    output: 'fixture: told to exit at start',
  });
  const { program, url } = await managed('--listen-delay', '60000');
  const { reason } = await failureOf({ url, managedProcess: program, options: { startTimeout: 300 } });
  expect(reason).toBe(`The server did not answer at ${new URL(url).host} within 300 ms.`);
});

test('another program at its address is not taken for the server, and gets no credential', async () => {
  const other = await listen((_, response) => response.writeHead(404).end());
  const { program, pids } = await managed();
  const entry = { url: other.url, headers: { authorization: 'Bearer secret' }, managedProcess: program };
  expect((await failureOf(entry)).code).toBe('port_in_use');
  expect([pids(), other.requests.filter(({ headers }) => headers.authorization)]).toEqual([[], []]);
});

test('a test of a running server uses its process, and one of a changed definition says who has the port', async () => {
  const { program, url, pids } = await managed();
  await (await define({ url, managedProcess: { ...program, env: { TOKEN: 'a-secret', A: '1' } } })).becomes('ready');
  const { token } = await apiAt(hub.url).post('auth/login', { username: 'admin', password: hub.credentials.password });
  const admin = apiAt(hub.url, token);
  const { connection } = await admin.get('servers/s');
  const tested = await admin.post('servers/test?server=s', { connection });
  expect(tested).toMatchObject({
    ok: true,
    tools: expect.arrayContaining([expect.objectContaining({ name: 'echo' })]),
  });
  connection.managedProcess.args.push('--json');
  expect((await admin.post('servers/test?server=s', { connection })).failure).toMatchObject({
    code: 'port_in_use',
    reason: "The server's own process has its port.",
  });
  expect([await pidOf(client, 's')]).toEqual(pids());
});

test('each instance has its own process and port', async () => {
  const { entry, pids } = recorded('--http');
  const ports = [await freePort(), await freePort()];
  const instances = ports.map((port) => ({ url: `http://127.0.0.1:${port}/mcp`, args: ['--port', port] }));
  await (await define({ url: instances[0].url, managedProcess: entry, instances })).becomes('ready', 'ready');
  expect(new Set([await pidOf(client, 's'), await pidOf(client, 's')])).toEqual(new Set(pids()));
});

test('isolated sessions have connections of their own to the one process, which they wake', async () => {
  const { program, url, pids } = await managed();
  const server = await define({ url, managedProcess: program, isolation: 'session', startOnDemand: true });
  await until(() => pids().length === 1);
  await server.becomes('idle');
  expect([await pidOf(client, 's'), await pidOf(await hub.connect(), 's')]).toEqual([pids()[1], pids()[1]]);
  expect(server.report().isolatedCopies).toBe(2);
});

test("an edit lets an isolated session's call finish before it ends the one process", async () => {
  const { program, url, pids } = await managed();
  const entry = (env) => ({ url, managedProcess: { ...program, env }, isolation: 'session' });
  const server = await define(entry({}));
  await pidOf(client, 's');
  const inFlight = call(client, 's-sleep', { ms: 3000 });
  await until(() => server.report().calls === 1);
  await define(entry({ EDITED: '1' }));
  expect(await inFlight).toBe('slept 3000');
  expect(await pidOf(client, 's')).toBe(pids()[1]);
});

test("an isolated session's call waits for the one process to come back from a crash", async () => {
  const { program, url, pids } = await managed('--listen-delay', '1500');
  const server = await define({ url, managedProcess: program, isolation: 'session' });
  process.kill(await pidOf(client, 's'), 'SIGKILL');
  await until(() => server.report().lastFailure);
  expect(await pidOf(client, 's')).toBe(pids()[1]);
});

test("probes spare a process that is deaf because of one isolated session's call, and the others' connections", async () => {
  const { program, url } = await managed();
  const server = await define({ url, managedProcess: program, isolation: 'session' }, QUICK_PROBES);
  const pid = await pidOf(await hub.connect(), 's');
  expect(await call(client, 's-sleep', { ms: 3000, block: true })).toBe('slept 3000');
  expect(server.report()).toMatchObject({ state: 'ready', pid, isolatedCopies: 2, lastFailure: undefined });
});

posix("probes replace a hung process, though its isolated sessions' probes are open too", async () => {
  const { program, url, pids } = await managed();
  const server = await define({ url, managedProcess: program, isolation: 'session' }, QUICK_PROBES);
  process.kill(await pidOf(client, 's'), 'SIGSTOP');
  await until(() => pids().length === 2);
  expect(server.report().lastFailure.code).toBe('hung');
});
