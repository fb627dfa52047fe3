import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { CatalogService } from '@toolway/catalog';
import { SessionsService } from '@toolway/mcp-transport';
import { DataSource } from 'typeorm';
import { Heartbeat } from '../libs/mcp-transport/src/http/heartbeat.ts';
import { bearer, countsOf, fixture, startHub, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';
import {
  exchange,
  initialize,
  message,
  modernRequest,
  notification,
  openSession,
  openStream,
  post,
  send,
  STATELESS,
  toolCall,
} from './support/wire.ts';

const PING = message('ping');
const mcpServers = { a: fixture(), hasty: { ...fixture(), options: { timeout: 1000 } } };
const sleepWithProgress = (ms) =>
  message('tools/call', { name: 'a-sleep', arguments: { ms }, _meta: { progressToken: 'p' } });

let hub;
let url;
let key;
let observer;

async function start(options = {}) {
  hub = await startHub({ config: { mcpServers }, ...options });
  url = `${hub.url}/mcp`;
  if (hub.key) key = bearer(hub.key);
  await hub.ready();
  observer = await hub.connect('/mcp', { ...key, ...STATELESS });
}
const configure = (systemConfig) => hub.apply({ mcpServers, systemConfig });
const held = () => [...hub.app.get(SessionsService).all];

beforeAll(() => start());
afterEach(() => configure({}));
afterAll(stopHubs);

describe('mode', () => {
  test.each([
    ['stateful', {}, true],
    ['stateless', {}, false],
    ['stateful', { 'user-agent': 'Mozilla/5.0 CherryStudio/1.4' }, false],
    ['stateless', { 'user-agent': 'claude-code/2' }, true],
    ['stateful', { 'user-agent': 'CherryStudio (Claude)' }, false],
    ['stateful', { 'user-agent': 'CherryStudio', 'x-mcp-session-mode': 'stateful' }, true],
    ['stateful', { 'user-agent': 'claude-code', 'x-mcp-session-mode': 'Stateless' }, false],
  ])('with the default %s and %j, a session is opened: %s', async (defaultMode, headers, isOpened) => {
    await configure({
      sessions: { defaultMode, statelessUserAgents: ['cherrystudio'], statefulUserAgents: ['claude'] },
    });
    expect('mcp-session-id' in (await post(url, initialize(), { ...key, ...headers })).headers).toBe(isOpened);
    expect((await post(url, PING, { ...key, ...headers })).status).toBe(isOpened ? 400 : 200);
    const asked = { ...key, ...headers, 'mcp-session-id': 'any' };
    expect((await exchange(url, { method: 'GET', headers: asked })).status).toBe(isOpened ? 404 : 405);
  });

  test('with no session, nothing is advertised that would need one', () => {
    expect(observer.getServerCapabilities()).toEqual({
      tools: {},
      prompts: {},
      resources: {},
      completions: {},
      logging: {},
    });
  });
});

describe('life', () => {
  test('a made-up id, an altered one and one of another endpoint are unknown', async () => {
    const { headers } = await openSession(url, key);
    for (const id of ['made-up', `x${headers['mcp-session-id']}`]) {
      expect((await post(url, PING, { ...key, 'mcp-session-id': id })).status).toBe(404);
    }
    expect((await post(`${url}/a`, PING, headers)).status).toBe(404);
    expect((await post(url, initialize(), { ...key, 'mcp-session-id': 'stale' })).status).toBe(200);
  });

  test('DELETE ends it, with its stream', async () => {
    const session = await openSession(url, key);
    const stream = await session.listen();
    expect((await session.end()).status).toBe(200);
    await until(() => stream.isClosed);
    expect((await session.post(PING)).status).toBe(404);
  });

  test('a stream that is opened again replaces the first', async () => {
    const session = await openSession(url, key);
    const first = await session.listen();
    const second = await session.listen();
    await until(() => first.isClosed);
    expect([second.status, second.isClosed]).toEqual([200, false]);
    await session.end();
  });

  test('a stream with nothing to say has a heartbeat', async () => {
    const session = await openSession(url, key, '2025-06-18');
    const { body } = await send(url, { method: 'GET', headers: session.headers });
    for (let second = 0; second < 15; second++) for (const stream of hub.app.get(Heartbeat).waiting) stream.tick();
    expect(String(await once(body, 'data'))).toBe(': keep-alive\n\n');
    await session.end();
  });

  test('2,000 clients that vanish leave no session and no stream behind', async () => {
    const counts = () => [held().length, hub.app.get(Heartbeat).waiting.size];
    const before = counts();
    const listening = modernRequest('subscriptions/listen', { notifications: { toolsListChanged: true } });
    const vanish = async (_, at) => {
      const stream = await (at % 2
        ? openStream(`${hub.url}/sse`, { headers: key })
        : openStream(url, { ...listening, headers: { ...listening.headers, ...key } }));
      expect(stream.status).toBe(200);
      stream.close();
    };
    for (let wave = 0; wave < 20; wave++) await Promise.all(Array.from({ length: 100 }, vanish));
    await until(() => counts().every((count, at) => count <= before[at]));
  });

  test('an idle one expires, unless its stream is open', async () => {
    const listening = await openSession(url, key);
    await listening.listen();
    await configure({ sessions: { idleTimeoutMs: 200 } });
    const idle = await openSession(url, key);
    await sleep(250);
    expect([(await idle.post(PING)).status, (await listening.post(PING)).status]).toEqual([404, 200]);
    await listening.end();
  });

  test('an SSE session ends with its stream', async () => {
    const stream = await openStream(`${hub.url}/sse`, { headers: key });
    await until(() => stream.events.length > 0);
    const address = hub.url + stream.events[0].data;
    expect((await post(address, PING, key)).status).toBe(202);
    stream.close();
    await until(async () => (await post(address, PING, key)).status === 404);
  });

  test('at the limit a new one is refused, until an old one has been idle for a minute', async () => {
    await openSession(url, key);
    await configure({ limits: { sessions: held().length } });
    const refused = await post(url, initialize(), key);
    expect([refused.status, refused.json.error.message]).toEqual([503, expect.stringContaining('limits.sessions')]);
    const count = held().length;
    held()[0].usedAt -= 60_000;
    await until(async () => (await post(url, initialize(), key)).status === 200);
    expect(held()).toHaveLength(count);
  });
});

describe('requests', () => {
  test('two that overlap with one id each get their own answer', async () => {
    const session = await openSession(url, key);
    const answers = await Promise.all([200, 20].map((ms) => session.post(toolCall('a-sleep', { ms }))));
    expect(answers.map(({ json }) => json.result.content[0].text)).toEqual(['slept 200', 'slept 20']);
  });

  test('of two clients with one id and progress token, only the one that cancels stops', async () => {
    const before = (await countsOf(observer, 'a')).cancellations;
    const [stays, leaves] = [await openSession(url, key), await openSession(url, key)];
    const cancelled = await openStream(url, {
      method: 'POST',
      headers: leaves.headers,
      body: sleepWithProgress(50_000),
    });
    const kept = await openStream(url, { method: 'POST', headers: stays.headers, body: sleepWithProgress(400) });
    await leaves.post(notification('notifications/cancelled', { requestId: 1, reason: 'No longer needed' }));
    await until(() => kept.isClosed && cancelled.isClosed);

    expect(kept.messages.at(-1).result.content[0].text).toBe('slept 400');
    expect(cancelled.messages).toMatchObject([{ params: { progressToken: 'p', progress: 0 } }]);
    expect((await countsOf(observer, 'a')).cancellations).toBe(before + 1);
    expect(hub.log).toContainEqual(expect.objectContaining({ msg: 'Called', reason: 'No longer needed' }));
  });

  test('a timeout names its limit and cancels upstream', async () => {
    await expect(observer.callTool({ name: 'hasty-sleep', arguments: { ms: 50_000 } })).rejects.toThrow(
      /within 1000 ms \(the server's options.timeout\)/,
    );
    expect((await countsOf(observer, 'hasty')).cancellations).toBe(1);
  });

  test('a slow call sends bytes before its answer, whatever the client accepts', async () => {
    const session = await openSession(url, key);
    const slow = (accept) => session.post(toolCall('a-sleep', { ms: 6500 }), { accept });
    const [streamed, padded] = await Promise.all([slow('application/json, text/event-stream'), slow('*/*')]);
    expect(streamed.headers).toMatchObject({ 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
    expect(padded.text).toMatch(/^\s+\{/);
    for (const { json } of [streamed, padded]) expect(json.result.content[0].text).toBe('slept 6500');
  });

  test('a client that stops reading is cut off, and no other notices', async () => {
    const { body } = await send(`${hub.url}/sse`, { method: 'GET', headers: key });
    body.on('error', () => undefined);
    const { id } = held().at(-1);
    const ask = () => post(`${hub.url}/messages?sessionId=${id}`, toolCall('a-blob', { bytes: 8_000_000 }), key);
    let asked = 0;
    while ((await ask()).status === 202 && ++asked < 30) await countsOf(observer, 'a');
    expect(asked).toBeGreaterThan(7);
    expect(asked).toBeLessThan(30);
    body.destroy();
  });
});

test('a stop lets calls finish, and after the restart live sessions resume and ended ones do not', async () => {
  const [live, ended] = [await openSession(url, key), await openSession(url, key)];
  await ended.end();
  const stream = await live.listen();
  const running = await openStream(url, { method: 'POST', headers: live.headers, body: sleepWithProgress(500) });
  await hub.stop();
  await until(() => stream.isClosed && running.isClosed);
  expect(running.messages.at(-1).result.content[0].text).toBe('slept 500');

  await start({ storage: hub.storage });
  expect((await post(`${url}/a`, PING, live.headers)).status).toBe(404);
  expect((await post(url, toolCall('a-echo', { text: 'back' }), live.headers)).json.result.content[0].text).toBe(
    'back',
  );
  expect((await post(url, PING, ended.headers)).status).toBe(404);
  const resumed = await openStream(url, { headers: live.headers });
  await resumed.find(({ method }) => method === 'notifications/tools/list_changed');
});

test('a call that outlasts the grace period is told that the hub stopped', async () => {
  await configure({ calls: { shutdownGraceMs: 50 } });
  const { headers } = await openSession(url, key);
  const running = await openStream(url, { method: 'POST', headers, body: sleepWithProgress(50_000) });
  await hub.stop();
  expect((await running.find(({ error }) => error)).error.message).toContain('The hub stopped');
  await start({ storage: hub.storage });
});

test('a stop does not wait for ever for a database that does not answer', async () => {
  await hub.app.get(CatalogService).stop();
  const blocker = hub.app.get(DataSource).createQueryRunner();
  await blocker.startTransaction();
  await blocker.query('LOCK TABLE calls, sessions');
  await countsOf(observer, 'a');
  await hub.stop();
  expect(hub.log).toContainEqual(
    expect.objectContaining({ msg: 'Calls went unrecorded: the database did not answer' }),
  );
  await start({ storage: hub.storage });
});
