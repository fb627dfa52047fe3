import { jest } from '@jest/globals';
import {
  callerOf,
  cleanUp,
  connect,
  failureOf,
  FIXTURE,
  fixture,
  listen,
  open,
  remote,
  replyTo,
  script,
  SDK_FIXTURE,
  serve,
  stdio,
  until,
} from '../../../test/support/upstreams.ts';
import { listAll } from './list-all.ts';
import { ProcessLauncher } from './process-launcher.ts';

afterEach(async () => {
  jest.restoreAllMocks();
  await cleanUp();
});

const MODERN = '2026-07-28';
const DISCOVERY = { supportedVersions: [MODERN], capabilities: {} };
const erasOf = (upstream) => [callerOf(), callerOf({ revision: MODERN }), undefined].map((one) => upstream.eraFor(one));

describe('a process', () => {
  const sdk = (flags, more) => stdio(process.execPath, [SDK_FIXTURE, '--stdio', ...flags], more);
  /** Starts it twice, and tells for each start the era and how many processes that took. */
  async function startTwice(connection, memory = {}) {
    const launch = jest.spyOn(ProcessLauncher.prototype, 'launch');
    const starts = [];
    while (starts.length < 2) {
      const { upstream } = await connect(connection, { memory });
      expect(upstream.inFlight).toBe(0);
      starts.push([upstream.eraFor(), launch.mock.calls.length]);
      launch.mockClear();
    }
    return { starts, remembered: memory.era };
  }
  /** A modern server that runs `source` when it gets `initialize`, and reads nothing until the hub has sent that. */
  const slowModern = (source) =>
    script(`
      const lines = [];
      require('readline').createInterface(process.stdin).on('line', (line) => {
        lines.push(JSON.parse(line));
        if (lines.at(-1).method !== 'initialize') return;
        console.log(JSON.stringify({ jsonrpc: '2.0', id: lines[0].id, result: ${JSON.stringify(DISCOVERY)} }));
        ${source}
      });`);

  test.each([
    ['that is legacy', fixture(), 'legacy', [1, 1], 'legacy'],
    ['that is modern', sdk(['--era', 'modern']), 'modern', [1, 1], 'modern'],
    ['that exits on the probe', fixture(['--probe', 'exit']), 'legacy', [2, 1], 'legacy'],
    ['that ignores the probe', fixture(['--probe', 'ignore']), 'legacy', [1, 1], undefined],
    [
      'that is pinned, and would exit on the probe',
      fixture(['--probe', 'exit'], { protocol: 'legacy' }),
      'legacy',
      [1, 1],
      undefined,
    ],
    ['that has both eras, and roots', sdk([], { roots: ['/srv'] }), 'legacy', [1, 1], undefined],
  ])('%s', async (_, connection, era, launches, remembered) => {
    expect(await startTwice(connection)).toEqual({ starts: launches.map((count) => [era, count]), remembered });
  });

  test('of both eras is modern even when it starts after the hub has stopped waiting for the probe', async () => {
    const delay = 'data:text/javascript,await new Promise((resolve) => setTimeout(resolve, 700))';
    const { upstream, text } = await connect(stdio(process.execPath, ['--import', delay, SDK_FIXTURE, '--stdio']));
    expect(erasOf(upstream)).toEqual(['modern', 'modern', 'modern']);
    expect([await text('test_simple_text'), upstream.checksHeaders]).toEqual([expect.stringContaining('text'), false]);
  });

  test('that is slow, modern and deaf to initialize is modern', async () => {
    expect((await connect(slowModern(''))).handshake.revision).toBe(MODERN);
  });

  test.each([
    ['legacy', sdk(['--era', 'modern']), 'modern'],
    ['modern', fixture(), 'legacy'],
  ])('that is no longer %s is found out in the same start', async (era, connection, found) => {
    const memory = { era };
    expect([(await connect(connection, { memory })).upstream.eraFor(), memory.era]).toEqual([found, found]);
  });

  test('that always exits is tried with and without the probe in turn', async () => {
    const launch = jest.spyOn(ProcessLauncher.prototype, 'launch');
    const memory = {};
    for (const launches of [2, 3, 5]) {
      expect(await failureOf(fixture(['--exit-at-start', '2']), { memory })).toMatch(/code 2.*told to exit at start$/s);
      expect([launch.mock.calls.length, memory.era]).toEqual([launches, undefined]);
    }
  });

  test('that is pinned to an era which it lacks says so', async () => {
    expect(await failureOf(fixture([], { protocol: 'modern' }))).toContain('Check "type" and "protocol"');
  });

  test('of a later revision is named', async () => {
    const error = { code: -32022, message: 'No', data: { supported: ['2031-01-01'] } };
    const later = script(`require('readline').createInterface(process.stdin).on('line', (line) =>
      console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, error: ${JSON.stringify(error)} })))`);
    expect(await failureOf(later)).toContain('speaks MCP revision 2031-01-01');
  });
});

describe('a remote server', () => {
  test.each([
    ['of both eras', [], 'auto', ['legacy', 'modern', 'modern']],
    ['of both eras, pinned to one', [], 'legacy', ['legacy', 'legacy', 'legacy']],
    ['of both eras, pinned to the other', [], 'modern', ['modern', 'modern', 'modern']],
    ['that is modern', ['--era', 'modern'], 'auto', ['modern', 'modern', 'modern']],
    ['that is legacy', ['--era', 'legacy'], 'auto', ['legacy', 'legacy', 'legacy']],
  ])('%s', async (_, flags, protocol, eras) => {
    const { url } = await serve(SDK_FIXTURE, ...flags);
    const { upstream, handshake, call } = await connect(remote('auto', url, {}, { protocol }));
    const isModern = eras[2] === 'modern';
    expect([erasOf(upstream), upstream.checksHeaders]).toEqual([eras, isModern]);
    expect(handshake).toMatchObject({ serverInfo: { name: 'conformance-fixture' }, capabilities: { tools: {} } });
    expect((await listAll(upstream, 'tools/list', 'tools', 30_000)).ttlMs !== undefined).toBe(isModern);
    for (const [index, revision] of ['2025-11-25', MODERN].entries()) {
      const caller = callerOf({ revision, logLevel: 'info' });
      const { value } = await call('test_tool_with_logging', {}, { caller });
      expect([value.resultType, caller.told.length]).toEqual([eras[index] === 'modern' ? 'complete' : undefined, 3]);
    }
  });

  /** A server with no sessions, whose era a test can change. */
  async function changeable(state) {
    const server = await listen(({ method, headers, message }, response) => {
      const era = headers['mcp-method'] ? 'modern' : 'legacy';
      const result = { ...DISCOVERY, protocolVersion: '2025-06-18' };
      const error = { code: era === 'modern' ? -32000 : -32022, message: 'Unsupported protocol version' };
      if (method !== 'POST') response.writeHead(405).end();
      else if (era === 'modern' && state.onProbe)
        state.onProbe(response, () => response.end(replyTo(message.id, result)));
      else if (era !== state.era) response.writeHead(400).end(JSON.stringify({ jsonrpc: '2.0', id: null, error }));
      else response.end(message.id && replyTo(message.id, result));
    });
    const probes = () => server.requests.filter(({ message }) => message.method === 'server/discover').length;
    return { connection: remote('streamable-http', server.url), probes };
  }

  test.each([
    ['legacy', 'modern'],
    ['modern', 'legacy'],
  ])('that turns from %s to %s loses its connection, and is found again', async (era, next) => {
    const [state, memory] = [{ era }, {}];
    const { connection } = await changeable(state);
    const { call, upstream } = await connect(connection, { memory });
    state.era = next;
    await call('a').catch(() => undefined);
    expect((await upstream.closed).message).toContain(`no longer takes requests of the ${era} era`);
    expect((await connect(connection, { memory })).upstream.eraFor()).toBe(next);
  });

  test.each([
    ['refused the probe is not probed again', undefined, 1],
    ['was too busy for the probe is probed again', (response) => response.writeHead(503).end(), 2],
  ])('that %s', async (_, onProbe, count) => {
    const { connection, probes } = await changeable({ era: 'legacy', onProbe });
    const memory = {};
    await connect(connection, { memory });
    await connect(connection, { memory });
    expect(probes()).toBe(count);
  });

  test('that is slow to answer the probe starts without it, and gains the era when it does', async () => {
    let answer;
    const { connection } = await changeable({ era: 'legacy', onProbe: (_, send) => (answer = send) });
    const memory = {};
    const { upstream } = await connect(connection, { memory });
    expect([erasOf(upstream), memory]).toEqual([['legacy', 'legacy', 'legacy'], {}]);
    answer();
    await until(() => erasOf(upstream).join() === 'legacy,modern,legacy');
  });

  test('that refuses the revision and yet names it is asked once more', async () => {
    const error = { code: -32022, message: 'No', data: { supported: [MODERN] } };
    const refuse = (response) => response.writeHead(400).end(JSON.stringify({ jsonrpc: '2.0', id: null, error }));
    const state = { era: 'modern', onProbe: (response) => (refuse(response), (state.onProbe = undefined)) };
    const { connection, probes } = await changeable(state);
    expect((await connect(connection)).upstream.eraFor()).toBe('modern');

    state.onProbe = refuse;
    await failureOf(connection);
    expect(probes()).toBe(4);
  });

  test('that is closed while it is probed gets no session', async () => {
    const { url, requests } = await listen(() => undefined);
    const { upstream } = await open(remote('auto', url));
    await until(() => requests.length > 0);
    await upstream.close();
    await expect(upstream.ready).rejects.toThrow('The hub closed');
    expect(requests).toHaveLength(1);
  });

  test("that is legacy is given nothing of a modern request's envelope", async () => {
    const { upstream } = await connect(remote('auto', (await serve(FIXTURE, '--http')).url));
    const envelope = `"io.modelcontextprotocol/protocolVersion":"${MODERN}","io.modelcontextprotocol/clientCapabilities":{}`;
    const received = async (meta, progress) => {
      const options = { timeoutMs: 30_000, caller: callerOf({ revision: MODERN }), progress };
      const { value } = await upstream.request('tools/call', `{"name":"received","_meta":${meta}}`, options);
      return value.content[0].text.split('"params":')[1];
    };
    expect(await received(`{${envelope}}`)).toBe('{"name":"received"}}');
    const meta = `{${envelope},"n":9007199254740993,"progressToken":"p"}`;
    expect(await received(meta, { token: '"p"', meta })).toMatch(
      /"_meta":\{"n":9007199254740993,"progressToken":\d+\}/,
    );
  });
});
