import { Meta, RpcCode } from '@toolway/protocol';
import {
  callerOf,
  cleanUp,
  connect,
  HUB_ID,
  listen,
  openStream,
  remote,
  replyTo,
  script,
  sendEvent,
  until,
} from '../../../test/support/upstreams.ts';
import { listAll } from './list-all.ts';

afterEach(cleanUp);

const MODERN = '2026-07-28';
const DISCOVERY = { supportedVersions: [MODERN] };

async function start(onCall = ({ message }, response) => response.end(replyTo(message.id)), more = {}) {
  const server = await listen((request, response) => {
    if (request.message.method === 'server/discover') response.end(replyTo(request.message.id, DISCOVERY));
    else onCall(request, response);
  });
  const connection = remote('streamable-http', server.url, {}, { protocol: 'modern', ...more });
  return { ...server, ...(await connect(connection)), last: () => server.requests.at(-1) };
}

describe('what a request says of its sender', () => {
  const capabilities = {
    roots: {},
    sampling: {},
    tasks: {},
    extensions: { 'io.modelcontextprotocol/tasks': {}, 'com.example/a': {} },
  };
  const forged = { [Meta.logLevel]: 'debug', [Meta.clientInfo]: { name: 'theirs' }, trace: 1 };
  const params = JSON.stringify({ name: 'a', _meta: forged });

  test.each([
    ['2025-06-18', undefined, 'toolway'],
    [MODERN, 'error', 'theirs'],
  ])('comes from a caller of %s', async (revision, logLevel, name) => {
    const { upstream, last } = await start();
    await upstream.request('tools/call', params, {
      timeoutMs: 30_000,
      caller: callerOf({ revision, logLevel, capabilities }),
    });
    expect(last().message.params._meta).toEqual({
      trace: 1,
      [Meta.revision]: MODERN,
      [Meta.logLevel]: logLevel,
      [Meta.clientInfo]: expect.objectContaining({ name }),
      [Meta.capabilities]: { roots: {}, sampling: {}, extensions: { 'com.example/a': {} } },
    });
  });

  test('has no roots for a process, and nothing that the admin turned off', async () => {
    const echo = `require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, params } = JSON.parse(line);
      console.log(JSON.stringify({ jsonrpc: '2.0', id, result: { ...${JSON.stringify(DISCOVERY)}, params } }));
    })`;
    const { call } = await connect(script(echo, { sampling: false, protocol: 'modern' }));
    const { value } = await call('a', {}, { caller: callerOf({ capabilities }), progress: { token: '1', meta: '{}' } });
    expect(value.params._meta[Meta.capabilities]).toEqual({ extensions: { 'com.example/a': {} } });
    expect(value.params._meta.progressToken).toBe(2);
  });
});

test("headers mirror the body, and the caller's unknown ones go along", async () => {
  const { call, last } = await start();
  const marked = (type, name) => ({ type, 'x-mcp-header': name });
  const nested = { properties: { n: marked('integer', 'N') } };
  const inputSchema = { properties: { city: marked('string', 'City'), gone: marked('string', 'Gone'), nested } };
  const headers = {
    'mcp-param-city': 'stale',
    'mcp-param-gone': 'stale',
    'mcp-param-other': 'kept',
    'mcp-name': 'old',
  };
  await call('名', { city: ' Köln', gone: null, nested: { n: -7 } }, { inputSchema, caller: callerOf({ headers }) });
  const base64 = (text) => `=?base64?${Buffer.from(text).toString('base64')}?=`;
  expect(Object.fromEntries(Object.entries(last().headers).filter(([name]) => /^(mcp|x)-/.test(name)))).toEqual({
    'mcp-protocol-version': MODERN,
    'mcp-method': 'tools/call',
    'mcp-name': base64('名'),
    'mcp-param-city': base64(' Köln'),
    'mcp-param-n': '-7',
    'mcp-param-other': 'kept',
    'x-toolway-via': HUB_ID,
  });
});

test.each([
  [400, RpcCode.MissingCapability, true],
  [400, RpcCode.HeaderMismatch, false],
  [404, RpcCode.MethodNotFound, true],
])('HTTP %i with error %i is the reply, and the connection lasts', async (status, code, hasId) => {
  const { call } = await start(({ message: { id } }, response) =>
    response.writeHead(status).end(JSON.stringify({ jsonrpc: '2.0', id: hasId ? id : null, error: { code } })),
  );
  for (const name of ['a', 'b', 'c']) expect(await call(name)).toMatchObject({ kind: 'error', value: { code } });
});

test('a call is cancelled by closing its stream, and by nothing else', async () => {
  let isClosed = false;
  const { call, requests, upstream } = await start((_, response) => {
    openStream(response.on('close', () => (isClosed = true))).write(':\n');
  });
  const caller = callerOf();
  const cancelled = call('a', {}, { caller });
  await until(() => requests.length === 2);
  caller.signal.cancel('No longer wanted.');
  await expect(cancelled).rejects.toMatchObject({ code: RpcCode.Cancelled });
  await until(() => isClosed);
  await upstream.request('server/discover', '{}', { timeoutMs: 30_000 });
  expect(requests.map(({ message }) => message.method)).toEqual(['server/discover', 'tools/call', 'server/discover']);
});

test('a broken stream fails its call, which is neither resumed nor repeated', async () => {
  const { call, requests } = await start((_, response) => openStream(response).end('id: e1\ndata:\n\n'));
  await expect(call('a')).rejects.toThrow('without a reply');
  expect(requests).toHaveLength(2);
});

test('a request from the server reaches no client', async () => {
  const { call, output } = await start(({ message: { id } }, response) => {
    sendEvent(openStream(response), { id: 1, method: 'elicitation/create' });
    sendEvent(response, { id, result: {} });
  });
  const caller = callerOf();
  await call('a', {}, { caller });
  expect([caller.asked, output]).toEqual([[], [expect.stringContaining('elicitation/create')]]);
});

test('a JSON body may have notifications on lines before its reply, which may span lines', async () => {
  const { call } = await start(({ message: { id } }, response) => {
    response.write('{"jsonrpc":"2.0","method":"notifications/message","params":{"data":1}}\n');
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result: { a: 'notifications/message' } }, null, 2));
  });
  const caller = callerOf();
  expect((await call('a', {}, { caller })).value).toEqual({ a: 'notifications/message' });
  expect(caller.told).toEqual([{ method: 'notifications/message', params: { data: 1 } }]);
});

test("a list lives as long as its shortest page, and has the first page's _meta", async () => {
  const { upstream } = await start(({ message: { id, params } }, response) => {
    const page = Number(params.cursor ?? 0);
    const nextCursor = page < 2 ? String(page + 1) : undefined;
    response.end(replyTo(id, { tools: [page], ttlMs: [900, 300, 600][page], _meta: { page }, nextCursor }));
  });
  expect(await listAll(upstream, 'tools/list', 'tools', 30_000)).toMatchObject({ ttlMs: 300, meta: '{"page":0}' });
});

test('an empty cursor is followed, and a time to live is a whole number', async () => {
  const { upstream } = await start(({ message: { id, params } }, response) =>
    response.end(
      replyTo(id, { ttlMs: 1500.5, ...(params.cursor === '' ? { tools: [2] } : { tools: [1], nextCursor: '' }) }),
    ),
  );
  expect(await listAll(upstream, 'tools/list', 'tools', 30_000)).toMatchObject({
    items: ['1', '2'],
    warnings: [],
    ttlMs: 1500,
  });
});

test('a call that is refused for its headers has the tools read again', async () => {
  const error = { code: RpcCode.HeaderMismatch, message: 'Mcp-Param-Region is missing' };
  const { call, notifications } = await start(({ message: { id } }, response) =>
    response.writeHead(400).end(JSON.stringify({ jsonrpc: '2.0', id, error })),
  );
  expect((await call('query')).value).toEqual(error);
  expect(notifications).toEqual(['notifications/tools/list_changed']);
});
