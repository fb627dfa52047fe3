import { jest } from '@jest/globals';
import { Database } from '@toolway/database';
import { Mailbox } from '../libs/replicas/src/mailbox.ts';
import { startDatabaseProxy } from './support/database-proxy.ts';
import { prepareStorage } from './support/database.ts';
import { bearer, fixture, stopHubs, textOf } from './support/hub.ts';
import { describeOnServer } from './support/open-databases.ts';
import { startReplicas } from './support/replicas.ts';
import { scriptedServer } from './support/scripted-server.ts';
import { cleanUp, until } from './support/upstreams.ts';
import {
  exchange,
  initialize,
  message,
  modernRequest,
  notification,
  openSession,
  openStream,
  post,
  STATELESS,
  toolCall,
} from './support/wire.ts';

const KEY = 'the-key-of-these-tests';
const ASKABLE = { elicitation: { form: {} } };
const YES = { action: 'accept', content: {} };
const QUESTION = { method: 'elicitation/create', params: { message: 'Go on?' } };

const isAnswer = ({ method }) => method === undefined;
const isUpdate = ({ method }) => method === 'notifications/resources/updated';

describeOnServer('on three replicas', () => {
  let storage, proxy, a, b, c, config;

  /** A session whose every request goes to the replica that the test names. */
  async function sessionFrom(home) {
    const { headers } = await openSession(`${home.url}/mcp`, bearer(KEY), '2025-11-25', ASKABLE);
    const on = ({ url }) => ({
      post: (body, more = {}) => post(`${url}/mcp`, body, { ...headers, ...more }),
      begin: (body) =>
        openStream(`${url}/mcp`, { method: 'POST', body, headers: { ...headers, accept: 'text/event-stream' } }),
      listen: (more = {}) => openStream(`${url}/mcp`, { headers: { ...headers, ...more } }),
      end: () => exchange(`${url}/mcp`, { method: 'DELETE', headers }),
    });
    const call = async (hub, name, args = {}) => textOf((await on(hub).post(toolCall(name, args))).json.result);
    return { on, call };
  }

  const slowCall = (name, id) =>
    message('tools/call', { name, arguments: { ms: 60_000 }, _meta: { progressToken: 1 } }, id);

  beforeAll(async () => {
    const linking = await scriptedServer('legacy', {
      'tools/call': () => ({ content: [{ type: 'resource_link', uri: 'made://report', name: 'report' }] }),
      'resources/read': ({ uri }) => ({ contents: [{ uri, text: 'the report' }] }),
    });
    config = {
      mcpServers: {
        shared: fixture(),
        own: { ...fixture(), isolation: 'session' },
        linking: linking.entry,
        // With it, no server can be taken for the owner of every URI.
        rival: (await scriptedServer('legacy', {})).entry,
      },
      bearerKeys: [{ name: 'tests', token: KEY, accessType: 'all' }],
    };
    storage = await prepareStorage();
    proxy = await startDatabaseProxy(storage.variables.DATABASE_URL);
    [a, b, c] = await startReplicas(storage, ['a', 'b', 'c'], { config, variables: { DATABASE_URL: proxy.url } });
    await Promise.all([a, b, c].map((hub) => hub.ready()));
  });
  afterAll(async () => {
    await stopHubs();
    await cleanUp();
    proxy.close();
    await storage.dispose();
  });

  test('a session works on each, and ends on all', async () => {
    const { on, call } = await sessionFrom(a);
    const pids = await Promise.all([a, b, c].map((hub) => call(hub, 'shared-pid')));
    expect(new Set(pids).size).toBe(3);
    const stream = await on(c).listen();
    await on(b).end();
    for (const hub of [a, b, c]) expect((await on(hub).post(message('ping'))).status).toBe(404);
    await until(() => stream.isClosed);
  });

  test.each(['shared', 'own'])('an answer reaches the question of the server "%s"', async (server) => {
    const { on } = await sessionFrom(a);
    const stream = await on(b).begin(toolCall(`${server}-ask`, QUESTION));
    const { id } = await stream.find(({ method }) => method === QUESTION.method);
    expect((await on(c).post({ jsonrpc: '2.0', id, result: YES })).status).toBe(202);
    expect(textOf((await stream.find(isAnswer)).result)).toContain('accept');
  });

  test.each(['shared', 'own'])('a cancellation reaches the server "%s"', async (server) => {
    const { on, call } = await sessionFrom(a);
    const cancellations = async () => JSON.parse(await call(b, `${server}-calls`)).cancellations;
    const before = await cancellations();
    const stream = await on(b).begin(slowCall(`${server}-sleep`, 'slow'));
    await stream.find(({ method }) => method === 'notifications/progress');
    await on(c).post(notification('notifications/cancelled', { requestId: 'slow' }));
    await until(async () => stream.isClosed && (await cancellations()) === before + 1);
    expect(stream.messages.filter(isAnswer)).toEqual([]);
  });

  test("a client that reads only JSON is asked on its session's stream, or not at all", async () => {
    const { on } = await sessionFrom(a);
    const ask = (hub, server) => on(hub).post(toolCall(`${server}-ask`, QUESTION), { accept: 'application/json' });
    expect((await ask(b, 'own')).text).toContain('no stream open');

    const stream = await on(c).listen();
    // Answered once all know of the level, and so of the stream.
    await on(c).post(message('logging/setLevel', { level: 'info' }));
    const reply = ask(a, 'shared');
    const { id } = await stream.find(({ method }) => method === QUESTION.method);
    await on(b).post({ jsonrpc: '2.0', id, result: YES });
    expect((await reply).text).toContain('accept');
    stream.close();
  });

  test('an isolated server has one copy for a session, and one for a key without a session', async () => {
    const pidsOf = async (call) => [...new Set(await Promise.all([a, b, c].map(call)))];
    const [one, other] = [await sessionFrom(b), await sessionFrom(c)];
    const pids = [
      ...(await pidsOf((hub) => one.call(hub, 'own-pid'))),
      ...(await pidsOf((hub) => other.call(hub, 'own-pid'))),
      ...(await pidsOf(async (hub) => textOf((await hub.callWith(KEY, 'own-pid')).json.result))),
    ];
    expect(pids).toHaveLength(3);
    expect(new Set(pids).size).toBe(3);
  });

  test('a call that is passed on keeps its digits, and is recorded once', async () => {
    const { on } = await sessionFrom(a);
    const result = '{"content":[],"structuredContent":{"n":9007199254740993}}';
    expect((await on(b).post(toolCall('own-reply', { result }))).text).toContain('9007199254740993');
    const rows = async () => (await a.admin.items('calls?limit=200')).filter(({ name }) => name === 'reply');
    // A row of the replica that passed it on would be stored no later than this one of its own.
    await on(b).post(toolCall('shared-reply', { result }));
    await until(async () => (await rows()).length >= 2);
    expect((await rows()).map(({ outcome }) => outcome)).toEqual(['ok', 'ok']);
  });

  test("a modern client's retry continues the parked call, once", async () => {
    const ask = ({ url }, more = {}) => {
      const { headers, ...request } = modernRequest(
        'tools/call',
        { name: 'shared-ask', arguments: QUESTION, ...more },
        ASKABLE,
      );
      return exchange(`${url}/mcp`, { ...request, headers: { ...headers, ...bearer(KEY) } });
    };
    const { requestState, inputRequests } = (await ask(a)).json.result;
    const retry = { requestState, inputResponses: { [Object.keys(inputRequests)[0]]: YES } };
    expect(textOf((await ask(b, retry)).json.result)).toContain('accept');
    expect((await ask(c, retry)).json.error.message).toContain('it has been used');
  });

  test('a link to a resource that is not listed can be followed on another', async () => {
    const headers = { ...bearer(KEY), ...STATELESS, 'mcp-protocol-version': '2025-11-25' };
    const ask = ({ url }, body) => post(`${url}/mcp`, body, headers);
    const [{ uri }] = (await ask(a, toolCall('linking-run'))).json.result.content;
    expect((await ask(b, message('resources/read', { uri }))).json.result.contents[0].text).toBe('the report');
    expect((await ask(b, message('resources/read', { uri: 'made://other' }))).json.error).toBeDefined();
  });

  test('so can one that only the process that made it knows, where the server is not in doubt', async () => {
    const connection = { type: 'stdio', command: process.execPath, args: ['-e', MAKING] };
    await a.admin.post('servers?wait=ready', { name: 'maker', connection });
    const headers = { ...bearer(KEY), ...STATELESS, 'mcp-protocol-version': '2025-11-25' };
    const ask = async ({ url }, body) => (await post(`${url}/mcp/maker`, body, headers)).json;
    const [{ uri }] = (await ask(a, toolCall('make'))).result.content;
    expect(await ask(b, message('resources/read', { uri }))).toMatchObject({ result: { contents: [{ uri }] } });
    expect((await ask(b, message('resources/read', { uri: 'made://0' }))).error.message).toBe('not mine');
    await a.admin.delete('servers/maker');
  });

  test("a request's stream is taken up on another, while it runs and after", async () => {
    const { on } = await sessionFrom(a);
    const lost = await on(c).begin(toolCall('shared-ask', QUESTION));
    const { id } = await lost.find(Boolean);
    const [first] = lost.events;
    lost.close();

    const resumed = await on(b).listen({ 'last-event-id': first.id });
    expect((await resumed.find(Boolean)).id).toBe(id);
    await on(a).post({ jsonrpc: '2.0', id, result: YES });
    const answer = await resumed.find(isAnswer);
    await until(() => resumed.isClosed);

    expect(await (await on(a).listen({ 'last-event-id': first.id })).find(isAnswer)).toEqual(answer);
    expect((await on(a).listen({ 'last-event-id': resumed.events.at(-1).id })).status).toBe(204);
  });

  test("a session's own stream moves with what it has missed, and is told of a change once", async () => {
    const { on } = await sessionFrom(a);
    const old = await on(b).listen();
    await until(() => old.events.length > 0);
    await c.admin.patch('servers/linking', { enabled: false });
    await old.find(({ method }) => method === 'notifications/tools/list_changed');

    const moved = await on(c).listen({ 'last-event-id': old.events[0].id });
    await until(() => old.isClosed && moved.messages.length >= old.messages.length);
    expect(moved.messages).toEqual(old.messages);
    expect(old.messages.filter(({ method }) => method.includes('tools'))).toHaveLength(1);
    await c.admin.patch('servers/linking', { enabled: true });
    moved.close();
  });

  test('a subscription that is made on one holds on the one with the stream', async () => {
    const files = { command: process.execPath, args: ['-e', UPDATING] };
    await a.admin.post('servers', { name: 'files', connection: { type: 'stdio', ...files } });
    await until(async () =>
      (await Promise.all([b, c].map((hub) => hub.callWith(KEY, 'files-touch')))).every(({ json }) => json.result),
    );
    const { on, call } = await sessionFrom(a);
    const stream = await on(c).listen();
    expect((await on(b).post(message('resources/subscribe', { uri: 'file:///a' }))).json.result).toEqual({});
    await call(c, 'files-touch');
    expect((await stream.find(isUpdate)).params.uri).toBe('file:///a');

    await on(a).post(message('resources/unsubscribe', { uri: 'file:///a' }));
    await call(c, 'files-touch');
    await a.admin.delete('servers/files');
    await stream.find(({ method }) => method === 'notifications/resources/list_changed');
    expect(stream.messages.filter(isUpdate)).toHaveLength(1);
    stream.close();
  });

  test('messages of the SSE transport may be posted to any, by their owner alone', async () => {
    const stream = await openStream(`${a.url}/sse`, { headers: bearer(KEY) });
    await until(() => stream.events.length > 0);
    const send = ({ url }, body, key = KEY) => post(url + stream.events[0].data, body, bearer(key));
    expect((await send(b, initialize('2024-11-05'))).status).toBe(202);
    await send(c, toolCall('shared-echo', { text: '你好' }, 2));
    expect(textOf((await stream.find(({ id }) => id === 2)).result)).toBe('你好');

    const { token } = await b.admin.post('keys', { name: 'stranger', grant: { all: true } });
    expect((await send(b, message('ping'), token)).status).toBe(404);
    stream.close();
    await until(async () => (await send(b, message('ping'))).status === 404);
  });

  test('a call that has waited for a replica until its client may have given up is not run', async () => {
    const { on, call } = await sessionFrom(a);
    await call(b, 'own-pid');
    const stream = await openStream(`${a.url}/sse`, { headers: bearer(KEY) });
    await until(() => stream.events.length > 0);
    const { dataSource } = a.app.get(Database);
    const collect = jest.spyOn(a.app.get(Mailbox), 'collect').mockResolvedValue();
    await until(() => !a.app.get(Mailbox).isCollecting);
    const sent = jest.spyOn(b.app.get(Mailbox), 'send');
    const answers = Promise.all([
      on(b).post(toolCall('own-echo')),
      post(b.url + stream.events[0].data, message('ping'), bearer(KEY)),
    ]);
    await until(() =>
      ['calls.transfer', 'sessions.post'].every((name) => sent.mock.calls.some(([, letter]) => letter.name === name)),
    );
    await b.app.get(Mailbox).flushed();
    await dataSource.query(`UPDATE replica_messages SET at = at - interval '10 s'`);
    for (const spy of [collect, sent]) spy.mockRestore();

    const [passed, posted] = await answers;
    stream.close();
    expect(JSON.parse(await call(a, 'own-calls')).calls).not.toHaveProperty('echo');
    expect([passed.text, posted.status]).toEqual([expect.stringContaining('too late'), 503]);
  });

  test('without the database a session still moves, and only a call that needs a hop fails', async () => {
    const { on, call } = await sessionFrom(a);
    const pid = await call(a, 'own-pid');
    proxy.mode = 'down';
    proxy.cut();
    expect(await call(b, 'shared-echo', { text: 'still here' })).toBe('still here');
    expect((await on(b).post(toolCall('own-pid'))).text).toContain('The replica \\"a\\" gave no answer');
    expect(await call(a, 'own-pid')).toBe(pid);

    proxy.mode = 'up';
    await until(async () =>
      (await Promise.all([b, c].map((hub) => on(hub).post(toolCall('own-pid'))))).every(({ text }) =>
        text.includes(pid),
      ),
    );
    await until(async () => (await a.admin.items('calls?server=own&outcome=unavailable')).length > 0);
  });

  test('when its home has stopped, a session gets one new copy of an isolated server', async () => {
    const { call } = await sessionFrom(a);
    const before = await call(b, 'own-pid');
    await a.stop();
    const after = await call(b, 'own-pid');
    expect(after).not.toBe(before);
    expect(await call(c, 'own-pid')).toBe(after);
  });
});

/** A process that answers with what `reply` gives for a request, beside what any list or handshake needs. */
const serverThat = (reply) => `require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const say = (body) => console.log(JSON.stringify({ jsonrpc: '2.0', ...body }));
  if (id === undefined) return;
  if (method === 'server/discover') return say({ id, error: { code: -32601, message: 'unknown' } });
  const { error, ...result } = (${reply})(method, params, say);
  say(error ? { id, error } : { id, result: {
    protocolVersion: '2025-11-25',
    serverInfo: { name: 'inline', version: '1' },
    capabilities: { tools: {}, resources: { subscribe: true } },
    resources: [],
    resourceTemplates: [],
    ...result,
  } });
})`;

/** Its tool reports its one resource as changed. */
const UPDATING = serverThat(`(method, params, say) => {
  if (method === 'tools/call') say({ method: 'notifications/resources/updated', params: { uri: 'file:///a' } });
  return {
    tools: [{ name: 'touch', inputSchema: { type: 'object' } }],
    resources: [{ uri: 'file:///a', name: 'a' }],
    content: [{ type: 'text', text: 'touched' }],
  };
}`);

/** Its tool links to a resource that no other process has. */
const MAKING = serverThat(`(method, params) => {
  const uri = 'made://' + process.pid;
  if (method === 'tools/call') return { content: [{ type: 'resource_link', uri, name: 'made' }] };
  if (method !== 'resources/read') return { tools: [{ name: 'make', inputSchema: { type: 'object' } }] };
  return params.uri === uri ? { contents: [{ uri, text: 'mine' }] } : { error: { code: -32002, message: 'not mine' } };
}`);
