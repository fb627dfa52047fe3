import { fileURLToPath } from 'node:url';
import { CancelSignal, RpcCode } from '@toolway/protocol';
import {
  callerOf,
  cleanUp,
  connect,
  failureOf,
  FIXTURE,
  fixture,
  remote,
  serve,
  stdio,
  until,
} from '../../../test/support/upstreams.ts';
import { listAll } from './list-all.ts';

const served =
  (type, ...own) =>
  async (...flags) =>
    remote(type, (await serve(FIXTURE, ...own, ...flags)).url);

describe.each([
  ['stdio', (...flags) => fixture(flags)],
  ['Streamable HTTP', served('streamable-http', '--http')],
  ['Streamable HTTP with JSON replies', served('streamable-http', '--http', '--json')],
  ['SSE', served('sse', '--sse')],
  ['auto, on an SSE server', served('auto', '--sse')],
])('over %s', (kind, define) => {
  let server;
  beforeAll(async () => {
    const connection = await define('--revision', '2024-11-05', '--instructions', 'Be brief.');
    server = await connect(connection, { maxMessageBytes: 21_000_000 });
  });
  afterAll(cleanUp);

  test('the handshake tells what the server is', () => {
    expect(server.handshake).toEqual({
      revision: '2024-11-05',
      capabilities: { tools: { listChanged: true } },
      serverInfo: { name: 'fixture', version: '1.0.0' },
      instructions: 'Be brief.',
    });
  });

  test.each(['result', 'error'])('a request and its %s keep every digit and unknown field', async (member) => {
    const text = '{"code":1,"big":9007199254740993,"x":1.0,"x":"\\u00e9"}';
    const params = `{"name":"reply","arguments":{"${member}":${text}}}`;
    expect(await server.upstream.request('tools/call', params, { timeoutMs: 30_000 })).toMatchObject({
      kind: member,
      text,
    });
  });

  test('multi-byte text survives being cut into single bytes', async () => {
    const text = 'é中😀\u2028\u2029\u0085\r\n';
    expect(await (await connect(await define('--chunk', '1'))).text('echo', { text })).toBe(text);
  });

  test('overlapping calls each get their own answer', async () => {
    const waits = Array.from({ length: 30 }, (_, index) => 60 - 2 * index);
    const answers = waits.map((ms) => server.text('sleep', { ms }));
    expect(server.upstream.inFlight).toBe(30);
    expect(await Promise.all(answers)).toEqual(waits.map((ms) => `slept ${ms}`));
    expect(server.upstream.inFlight).toBe(0);
  });

  test('a 20 MB result arrives, and one past the limit fails only its own call', async () => {
    expect((await server.text('blob', { bytes: 20_000_000 })).length).toBe(20_000_000);
    await expect(server.call('blob', { bytes: 21_000_000 })).rejects.toThrow(
      'more than 21000000 bytes (setting limits.upstreamMessageBytes)',
    );
    expect(await server.text('echo', { text: 'still here' })).toBe('still here');
  });

  test('a timeout and a cancellation each reach the server', async () => {
    const signal = new CancelSignal();
    const before = (await server.json('calls')).calls.sleep ?? 0;
    const cancelled = server.call('sleep', { ms: 600_000 }, { caller: callerOf({ signal }) });
    await until(async () => (await server.json('calls')).calls.sleep > before);
    signal.cancel('No longer wanted.');
    await expect(cancelled).rejects.toMatchObject({ code: RpcCode.Cancelled });
    await expect(server.call('sleep', { ms: 600_000 }, { timeoutMs: 20 })).rejects.toMatchObject({
      code: RpcCode.TimedOut,
    });
    await until(async () => (await server.json('calls')).cancellations === 2);
  });

  test('a change of tools is announced', async () => {
    await server.call('set_tools', { tools: [] });
    await until(() => server.notifications.length > 0);
    expect(server.notifications).toEqual(['notifications/tools/list_changed']);
  });

  if (!kind.includes('JSON')) {
    test("progress comes under the caller's token", async () => {
      const seen = [];
      const caller = callerOf({ notify: (_, params) => seen.push(JSON.parse(params)) });
      await server.call('sleep', { ms: 4 }, { caller, progress: { token: '"mine"', meta: '{}' } });
      expect(seen).toEqual([0, 1, 2, 3].map((progress) => ({ progressToken: 'mine', progress, total: 4 })));
    });

    test("the server's ping is answered, and its other requests are refused", async () => {
      expect(JSON.parse(await server.text('ask', { method: 'ping' })).result).toEqual({});
      expect(JSON.parse(await server.text('ask', { method: 'roots/list' })).error.code).toBe(-32601);
    });
  }

  test('a server that never answers is given up at the time limit', async () => {
    expect(await failureOf(await define('--hang'), { startTimeoutMs: 100 })).toContain('handshake within 100 ms');
  });

  test('when the server dies, the call fails without waiting for its time limit', async () => {
    await expect(server.call('crash')).rejects.toMatchObject({ code: RpcCode.ServerUnavailable });
  });
});

describe('server-everything', () => {
  afterEach(cleanUp);

  const path = (relative) => fileURLToPath(new URL(`../../../${relative}`, import.meta.url));
  const everything = (type, transport, suffix) => async () => {
    const main = path('node_modules/@modelcontextprotocol/server-everything/dist/index.js');
    const loopback = new URL('../../../test/fixtures/listen-on-loopback.mjs', import.meta.url).href;
    return remote(type, (await serve('--import', loopback, main, transport)).url + suffix);
  };
  const env = { npm_config_update_notifier: 'false' };

  test.each([
    ['stdio, through npx', () => stdio('npx', ['--offline', '--no', 'mcp-server-everything'], { cwd: path(''), env })],
    ['Streamable HTTP', everything('streamable-http', 'streamableHttp', '/mcp')],
    ['SSE', everything('sse', 'sse', '/sse')],
    ['auto, on its SSE address', everything('auto', 'sse', '/sse')],
  ])('is listed and called over %s', async (_, define) => {
    const { upstream, text, call } = await connect(await define());
    const { items } = await listAll(upstream, 'tools/list', 'tools', 30_000);
    expect(items.map((item) => JSON.parse(item).name)).toEqual(expect.arrayContaining(['echo', 'get-sum']));
    expect(await text('echo', { message: '你好' })).toBe('Echo: 你好');
    expect((await call('get-tiny-image')).value.content).toContainEqual(expect.objectContaining({ type: 'image' }));

    const steps = [];
    const caller = callerOf({ notify: (_, params) => steps.push(JSON.parse(params).progress) });
    const progress = { token: '7', meta: '{}' };
    await call('trigger-long-running-operation', { duration: 0.02, steps: 2 }, { caller, progress });
    expect(steps).toEqual([1, 2]);
  });
});
