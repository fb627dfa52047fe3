import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { SessionsService } from '@toolway/mcp-transport';
import { ReplayBuffer } from '../libs/mcp-transport/src/sessions/replay-buffer.ts';
import { CONFORMANCE_FIXTURE } from './support/conformance.ts';
import { bearer, call, countsOf, fixture, namesOf, offering, startHub, stopHubs } from './support/hub.ts';
import { cleanUp, FIXTURE, serve, until } from './support/upstreams.ts';
import { exchange, message, notification, openSession, openStream, post, toolCall } from './support/wire.ts';

const WATCHED = 'test://watched-resource';
const config = {
  mcpServers: {
    a: fixture(),
    asker: fixture(),
    patient: { ...fixture(), options: { timeout: 1500, maxTotalTimeout: 3000 } },
    sample: { command: process.execPath, args: [CONFORMANCE_FIXTURE, '--stdio', '--era', 'legacy'] },
  },
};
const sleeping = (server, ms) =>
  message('tools/call', { name: `${server}-sleep`, arguments: { ms }, _meta: { progressToken: 'p' } });
const isUpdate = ({ method }) => method === 'notifications/resources/updated';

let hub;
let url;
let key;

beforeAll(async () => {
  hub = await startHub({ config });
  url = `${hub.url}/mcp`;
  key = bearer(hub.key);
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await cleanUp();
});

describe('a dropped stream', () => {
  async function dropped(session) {
    const first = await openStream(url, { method: 'POST', headers: session.headers, body: sleeping('a', 600) });
    await first.find(Boolean);
    first.close();
    return { seen: first.messages.length, headers: { 'last-event-id': first.events.at(-1).id } };
  }

  test.each([false, true])('of a call is resumed with no gap or repeat (ended meanwhile: %s)', async (hasEnded) => {
    const session = await openSession(url, key);
    const { seen, headers } = await dropped(session);
    if (hasEnded) await session.post(toolCall('a-sleep', { ms: 700 }, 2));
    const second = await session.listen(headers);
    await until(() => second.isClosed);
    const whole = await session.post(sleeping('a', 600));
    expect(second.messages).toEqual(whole.messages.slice(seen));
  });

  test("is no other session's to resume", async () => {
    const { headers } = await dropped(await openSession(url, key));
    const other = await openSession(url, key);
    expect((await exchange(url, { method: 'GET', headers: { ...other.headers, ...headers } })).status).toBe(400);
  });

  test('whose answer is no longer kept is refused, rather than resumed without it', async () => {
    const session = await openSession(url, key);
    const { headers } = await dropped(session);
    await session.post(toolCall('a-sleep', { ms: 700 }, 2));
    hub.app.get(ReplayBuffer).events.clear();
    expect((await session.listen(headers)).status).toBe(400);
  });

  test('takes no memory once its session has closed', async () => {
    const { events, ends } = hub.app.get(ReplayBuffer);
    const kept = () => [...events.keys(), ...ends.keys()];
    await (await openSession(url, key)).post(sleeping('a', 300));
    const ofOthers = kept();
    const session = await openSession(url, key);
    await session.post(sleeping('a', 300));
    expect(kept().length).toBeGreaterThan(ofOthers.length);
    await session.end();
    expect(kept()).toEqual(ofOthers);
  });

  test("is not made of one that a cancellation ended, though the SDK's client takes it for one", async () => {
    const gets = [];
    const transport = new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: key },
      async fetch(address, init) {
        const response = await fetch(address, init);
        if (init.method === 'GET') gets.push([init.headers.has('last-event-id'), response.status]);
        return response;
      },
    });
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(transport);
    await until(() => gets.length === 1);
    const controller = new AbortController();
    const options = { signal: controller.signal, onprogress: () => controller.abort() };
    await expect(client.callTool({ name: 'a-sleep', arguments: { ms: 50_000 } }, undefined, options)).rejects.toThrow();
    await until(() => gets.length === 2);
    await client.close();
    // After an empty stream it would open a second one for the session, and the two would replace each other for ever.
    expect(gets[1]).toEqual([true, 204]);
  });

  test('of a session can be resumed before its first message', async () => {
    const session = await openSession(url, key);
    await session.post(message('resources/subscribe', { uri: WATCHED }));
    const first = await session.listen();
    await until(() => first.events.length > 0, 5000);
    first.close();
    await session.post(toolCall('sample-test_trigger_resource_change'));
    await (await session.listen({ 'last-event-id': first.events.at(-1).id })).find(isUpdate);
  });

  test('of a session brings the updates that it missed', async () => {
    const session = await openSession(url, key);
    await session.post(message('resources/subscribe', { uri: WATCHED }));
    const first = await session.listen();
    await session.post(toolCall('sample-test_trigger_resource_change'));
    await first.find(isUpdate);
    first.close();
    await session.post(toolCall('sample-test_trigger_resource_change'));
    const second = await session.listen({ 'last-event-id': first.events.at(-1).id });
    await second.find(isUpdate);
    expect(second.events[0].id).not.toBe(first.events.at(-1).id);
  });
});

test('progress extends the timeout, up to the total limit', async () => {
  const session = await openSession(url, key);
  const [long, endless] = await Promise.all([2000, 3600].map((ms) => session.post(sleeping('patient', ms))));
  expect(long.json.result.content[0].text).toBe('slept 2000');
  expect(endless.json.error.message).toContain("3000 ms (the server's options.maxTotalTimeout)");
});

test('a question is answered only by its own session, and is withdrawn with its call', async () => {
  const open = () => openSession(url, key, '2025-11-25', { elicitation: {} });
  const [asked, other] = [await open(), await open()];
  const body = toolCall('sample-test_streaming_elicitation');
  const stream = await openStream(url, { method: 'POST', headers: asked.headers, body });
  const { id } = await stream.find(({ method }) => method === 'elicitation/create');
  await other.post({ jsonrpc: '2.0', id, result: { action: 'accept', content: { name: 'Mallory' } } });
  await asked.post(notification('notifications/cancelled', { requestId: 1 }));
  await until(() => stream.isClosed);
  expect(stream.messages.slice(1)).toMatchObject([{ method: 'notifications/cancelled', params: { requestId: id } }]);
});

test('a question that found no stream is not left open for one that resumes', async () => {
  const session = await openSession(url, key, '2025-11-25', { elicitation: {} });
  const first = await session.listen();
  await until(() => first.events.length > 0);
  first.close();
  await until(() => ![...hub.app.get(SessionsService).all].at(-1).isBusy);
  const asking = toolCall('asker-ask', { method: 'elicitation/create' });
  expect((await session.post(asking, { accept: 'application/json' })).text).toContain('no stream open');
  const second = await session.listen({ 'last-event-id': first.events.at(-1).id });
  await until(() => second.events.at(-1)?.data === '');
  expect(second.messages.map(({ method }) => method)).toEqual(['elicitation/create', 'notifications/cancelled']);
});

test('an HTTP server that restarts gets a new session, and the next call succeeds once', async () => {
  const first = await serve(FIXTURE, '--http');
  await hub.apply({ mcpServers: { ...config.mcpServers, remote: { type: 'streamable-http', url: first.url } } });
  await hub.ready();
  const client = await hub.connect();
  const pid = await call(client, 'remote-pid');
  await first.stop();
  await serve(FIXTURE, '--http', '--port', new URL(first.url).port);
  await hub.ready();
  expect(await call(client, 'remote-pid')).not.toBe(pid);
  expect((await countsOf(client, 'remote')).calls.pid).toBe(1);
  await hub.apply(config);
});

test('a client from before 2025-06-18 gets no content type that it lacks', async () => {
  const result = {
    content: [
      { type: 'resource_link', uri: 'file:///a', name: 'a' },
      { type: 'audio', data: 'AA', mimeType: 'audio/wav' },
    ],
  };
  const typesFor = async (revision) => {
    const { json } = await (await openSession(url, key, revision)).post(toolCall('a-reply', { result }));
    return json.result.content.map(({ type }) => type);
  };
  expect(await typesFor('2024-11-05')).toEqual(['text', 'resource']);
  expect(await typesFor('2025-03-26')).toEqual(['text', 'audio']);
});

test('a hub serves another, and refuses one that leads back to it', async () => {
  const linkTo = (target) => ({ url: `${target.url}/mcp`, headers: bearer(target.key) });
  const own = { b: offering('own') };
  const second = await startHub({ config: { mcpServers: { ...own, first: linkTo(hub) } } });
  await second.ready();
  expect(await call(await second.connect(), 'first-a-echo', { text: 'far' })).toBe('far');

  await hub.apply({ mcpServers: { ...config.mcpServers, second: linkTo(second), self: linkTo(hub) } });
  await until(() => /leads back to this one/.test(JSON.stringify(hub.log.filter(({ server }) => server === 'second'))));
  await until(() =>
    /508/.test(JSON.stringify(hub.log.filter(({ server }) => server === 'self').map(({ cause }) => cause))),
  );
  expect((await namesOf(await hub.connect())).filter((name) => /^(second|self)-/.test(name))).toEqual([]);
  await second.stop();
  await hub.apply(config);
});

test("the SDK's client has its stream again after a restart that outlasts its own patience", async () => {
  const first = await startHub();
  const statuses = [];
  const transport = new StreamableHTTPClientTransport(new URL(`${first.url}/mcp`), {
    requestInit: { headers: bearer(first.key) },
    reconnectionOptions: {
      initialReconnectionDelay: 1,
      maxReconnectionDelay: 1,
      reconnectionDelayGrowFactor: 1,
      maxRetries: 10,
    },
    async fetch(address, init) {
      const response = await fetch(address, init);
      if (init.method === 'GET') statuses.push(response.status);
      return response;
    },
  });
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport);
  try {
    await until(() => statuses.length > 0);
    await first.stop();
    await startHub({ storage: first.storage, variables: { PORT: new URL(first.url).port } });
    await until(() => statuses.filter((status) => status === 200).length === 2);
  } finally {
    await client.close();
  }
});

test("a session's subscriptions and log level survive a restart", async () => {
  const { headers, ...session } = await openSession(url, key);
  expect((await session.post(message('resources/subscribe', { uri: WATCHED }))).json).toHaveProperty('result');
  await session.post(message('logging/setLevel', { level: 'error' }));
  await hub.stop();
  hub = await startHub({ config, storage: hub.storage });
  await hub.ready();
  url = `${hub.url}/mcp`;

  const stream = await openStream(url, { headers });
  expect((await post(url, toolCall('sample-test_logging_tool'), headers)).messages).toHaveLength(1);
  expect((await post(url, toolCall('sample-test_trigger_resource_change'), headers)).json).toHaveProperty('result');
  await stream.find(isUpdate);
});
