import { CancelSignal, RpcCode } from '@toolway/protocol';
import {
  callerOf,
  cleanUp,
  connect,
  failureOf,
  listen,
  openStream,
  remote,
  replyTo,
  until,
} from '../../../test/support/upstreams.ts';

afterEach(cleanUp);

/** A server with sessions, whose calls, streams and refusals a test can replace. */
async function start({
  onCall = ({ message }, response) => response.end(replyTo(message.id)),
  onGet = (_, response) => response.writeHead(405).end(),
  onPing = ({ message }, response) => response.end(replyTo(message.id)),
  refuse = (response) => response.writeHead(404).end(),
  type = 'streamable-http',
} = {}) {
  const state = { session: undefined, sessions: 0, ran: [] };
  const server = await listen((request, response) => {
    const { id, method, params } = request.message;
    if (method === 'initialize') {
      response.setHeader('mcp-session-id', (state.session = `s${++state.sessions}`));
      return response.end(replyTo(id, { protocolVersion: '2025-06-18' }));
    }
    if (!state.session || request.headers['mcp-session-id'] !== state.session) return refuse(response);
    if (request.method === 'GET') return onGet(request, response);
    if (method === 'ping') return onPing(request, response);
    if (method !== 'tools/call') return response.writeHead(202).end();
    state.ran.push(params.name);
    onCall(request, response, state);
  });
  const connection = remote(type, server.url, { Authorization: 'Bearer ${TOKEN}' });
  return { ...server, ...(await connect(connection, { variables: { TOKEN: 'hunter22\n' } })), state };
}

test.each(['streamable-http', 'auto'])('%s sends headers, session and revision, and ends the session', async (type) => {
  const { call, upstream, requests } = await start({ type });
  await call('a');
  await upstream.close();
  const sent = requests.filter(({ method }) => method !== 'GET');
  expect(sent.map(({ method, message }) => message.method ?? method)).toEqual([
    'server/discover',
    'initialize',
    'notifications/initialized',
    'tools/call',
    'DELETE',
  ]);
  const headers = { authorization: 'Bearer hunter22', 'mcp-session-id': 's1', 'mcp-protocol-version': '2025-06-18' };
  expect(sent.slice(2)).toMatchObject(Array(3).fill({ headers }));
});

describe('a lost session', () => {
  test.each([
    [404, ''],
    [400, ''],
    [400, '{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Bad Request: Server not initialized"}}'],
  ])('that shows as %i %j is replaced once, and 20 calls each run once', async (status, body) => {
    const { call, state, notifications } = await start({ refuse: (response) => response.writeHead(status).end(body) });
    state.session = undefined;
    const names = Array.from({ length: 20 }, (_, index) => `tool_${index}`).sort();
    const replies = await Promise.all(names.map((name) => call(name)));
    expect(replies.map(({ kind }) => kind)).toEqual(Array(20).fill('result'));
    expect([state.sessions, state.ran.sort()]).toEqual([2, names]);
    expect(notifications).toEqual(['notifications/tools/list_changed']);
  });

  test('is found by the standing stream, with no call', async () => {
    let stream;
    const { state, notifications } = await start({
      onGet: (_, response) => (stream = openStream(response)).write(':\n'),
    });
    await until(() => stream);
    state.session = undefined;
    stream.end();
    await until(() => notifications.length > 0);
    expect(state.sessions).toBe(2);
  });

  test('is replaced only once for one call', async () => {
    const { call, state } = await start({
      onCall(_, response, state) {
        state.session = undefined;
        response.writeHead(404).end();
      },
    });
    await expect(call('a')).rejects.toThrow('HTTP 404');
    expect(state.sessions).toBe(2);
  });
});

describe('a call that may have run is not repeated', () => {
  test.each([
    ['the connection breaks', (response) => response.destroy(), 'broke before it answered'],
    ['its stream ends early', (response) => openStream(response).end(':\n\n'), 'without a reply'],
    ['the answer is 500', (response) => response.writeHead(500).end('at db.internal'), /^[^:]+HTTP 500[^:]+$/],
    ['the answer is 404, but the session lives', (response) => response.writeHead(404).end(), 'HTTP 404'],
    ['the answer is 303', (response) => response.writeHead(303, { location: '/' }).end(), 'redirect'],
  ])('when %s', async (_, answer, message) => {
    const { call, state } = await start({ onCall: (_, response) => answer(response) });
    await expect(call('a')).rejects.toThrow(message);
    expect(state).toMatchObject({ sessions: 1, ran: ['a'] });
  });

  const failWith =
    (code, text) =>
    ({ message: { id } }, response) =>
      response.writeHead(400).end(JSON.stringify({ jsonrpc: '2.0', id, error: { code, message: text } }));

  test.each([
    ['answers a ping', undefined],
    ['does not know ping', failWith(-32601, 'Method not found')],
  ])('when its own error comes as a 400 that speaks of a session, from a server that %s', async (_, onPing) => {
    const { call, state } = await start({ onCall: failWith(1, 'The browser session has expired'), onPing });
    expect(await call('a')).toMatchObject({ kind: 'error', value: { code: 1 } });
    expect(state).toMatchObject({ sessions: 1, ran: ['a'] });
  });

  test('when its stream is resumed from the last event', async () => {
    let id;
    const { call, state } = await start({
      onCall({ message }, response) {
        id = message.id;
        openStream(response).end('id: e1\nretry: 1\ndata:\n\n');
      },
      onGet({ headers }, response) {
        if (headers['last-event-id'] !== 'e1') return response.writeHead(405).end();
        openStream(response).end(`id: e2\ndata: ${replyTo(id, { ok: true })}\n\n`);
      },
    });
    expect((await call('a')).value).toEqual({ ok: true });
    expect(state.ran).toEqual(['a']);
  });
});

test('an event may have a byte order mark, CRLF and several lines of data', async () => {
  const { call } = await start({
    onCall: ({ message: { id } }, response) =>
      openStream(response).end(`\uFEFFdata: {"jsonrpc":"2.0","id":${id},\r\n: note\r\ndata:"result":{"a":1}}\r\n\r\n`),
  });
  expect((await call('a')).text).toBe('{"a":1}');
});

test("an abandoned call's connection is closed, and so is a stream that outlasts its reply", async () => {
  let closed = 0;
  const { call, state } = await start({
    onCall({ message: { id, params } }, response) {
      openStream(response.on('close', () => closed++));
      response.write(params.name === 'answered' ? `data: ${replyTo(id)}\n\n` : ':\n');
    },
  });
  await call('answered');
  await until(() => closed === 1);
  const signal = new CancelSignal();
  const silent = call('silent', {}, { caller: callerOf({ signal }) });
  await until(() => state.ran.length === 2);
  signal.cancel('No longer wanted.');
  await expect(silent).rejects.toMatchObject({ code: RpcCode.Cancelled });
  await until(() => closed === 2);
});

test('a server that has gone away closes the connection, with the cause', async () => {
  const { call, stop, upstream, url } = await start();
  await stop();
  let cause;
  upstream.closed.then((found) => (cause = found.message));
  // The first calls may still meet a pooled connection.
  await until(() => call('a').catch(() => cause));
  expect(cause).toContain(`Cannot reach ${new URL(url).host}: connection refused`);
});

test('a refused handshake gives the words of the server', async () => {
  const { url } = await listen(({ message: { id } }, response) =>
    response.end(JSON.stringify({ jsonrpc: '2.0', id, error: { code: 1, message: 'Closed today' } })),
  );
  expect(await failureOf(remote('streamable-http', url))).toBe(
    'The server refused to initialize: "Closed today". Check "type" and "protocol", or update the server.',
  );
});

test.each([
  ['application/json', ''],
  ['text/event-stream', 'data: '],
])('a reply in %s that never ends fails its call at the limit', async (type, prefix) => {
  const { url } = await listen(({ message: { id, method } }, response) => {
    if (method === 'initialize') response.end(replyTo(id, { protocolVersion: '2025-06-18' }));
    else if (method !== 'tools/call') response.writeHead(method ? 202 : 405).end();
    else response.writeHead(200, { 'content-type': type }).write(`${prefix}{"result":"${'x'.repeat(5000)}`);
  });
  const { call } = await connect({ ...remote('streamable-http', url), protocol: 'legacy' }, { maxMessageBytes: 1024 });
  await expect(call('any')).rejects.toThrow('more than 1024 bytes');
});
