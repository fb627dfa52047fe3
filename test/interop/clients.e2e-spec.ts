import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { EVERYTHING, serveEverything } from '../support/everything.ts';
import { call, startHub, stopHubs } from '../support/hub.ts';
import { cleanUp } from '../support/upstreams.ts';

const DOWNLOAD_MS = 300_000;
const PYTHON_CLIENT = fileURLToPath(new URL('python-client.py', import.meta.url));

let hub;

const run = async (command, ...args) =>
  JSON.parse((await promisify(execFile)(command, args, { cwd: hub.storage.dataDir })).stdout);

beforeAll(async () => {
  const mcpServers = {
    stdio: { command: process.execPath, args: [EVERYTHING] },
    http: await serveEverything('streamable-http'),
    sse: await serveEverything('sse'),
  };
  hub = await startHub({ config: { mcpServers } });
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await cleanUp();
});

test.each(['stdio', 'http', 'sse'])('server-everything works as an upstream over %s', async (server) => {
  const client = await hub.connect();
  expect(await call(client, `${server}-get-sum`, { a: 2, b: 3 })).toContain('5');
  const steps = [];
  const long = { name: `${server}-trigger-long-running-operation`, arguments: { duration: 0.6, steps: 3 } };
  await client.callTool(long, undefined, { onprogress: ({ progress }) => steps.push(progress) });
  expect(steps.slice(0, 2)).toEqual([1, 2]);
});

describe.each([
  ['/mcp', 'http'],
  ['/sse', 'sse'],
])('on %s', (path, transport) => {
  test(
    "the Inspector's CLI lists and calls",
    async () => {
      const target = [hub.url + path, '--transport', transport, '--header', `Authorization: Bearer ${hub.key}`];
      const inspect = (...args) =>
        run('npx', '-y', '@modelcontextprotocol/inspector@2.12.0', '--cli', ...target, ...args);
      expect((await inspect('--method', 'tools/list')).tools.map(({ name }) => name)).toContain('http-echo');
      const echoed = await inspect('--method', 'tools/call', '--tool-name', 'sse-echo', '--tool-arg', 'message=hi');
      expect(echoed.content[0].text).toBe('Echo: hi');
    },
    DOWNLOAD_MS,
  );

  test.each(['mcp<2', 'mcp==2.4.1'])(
    'the Python SDK (%s) lists and calls',
    async (sdk) => {
      const seen = await run('uv', 'run', '--no-project', '--with', sdk, PYTHON_CLIENT, hub.url + path, hub.key);
      expect(seen).toEqual({ tools: expect.arrayContaining(['http-echo']), text: 'Echo: from Python' });
    },
    DOWNLOAD_MS,
  );
});
