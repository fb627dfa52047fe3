import { call, startHub, stopHubs } from './support/hub.ts';
import { freePort } from './support/loopback.ts';
import { pidOf, recorded, watch } from './support/supervision.ts';
import { cleanUp, listen, until } from './support/upstreams.ts';

let hub;
let client;

async function managed(...flags) {
  const port = await freePort();
  const { entry, ...record } = recorded('--http', '--port', String(port), ...flags);
  return { ...record, program: entry, url: `http://127.0.0.1:${port}/mcp` };
}

async function define(entry) {
  const { problems, notes } = await hub.apply({ mcpServers: { s: entry } });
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

test('a crash is shown with its exit code and output, and the process is started again', async () => {
  const { program, url, pids } = await managed();
  const server = await define({ url, managedProcess: program });
  await expect(call(client, 's-crash')).rejects.toThrow('before it answered');
  await until(() => server.report().lastFailure);
  expect(server.report().lastFailure.output).toContain('fixture: crashing');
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
