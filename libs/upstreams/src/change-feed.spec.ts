import { Meta } from '@toolway/protocol';
import {
  cleanUp,
  connect,
  listen,
  openStream,
  remote,
  replyTo,
  SDK_FIXTURE,
  sendEvent,
  serve,
  stdio,
  until,
} from '../../../test/support/upstreams.ts';

afterEach(cleanUp);

const uri = 'test://watched-resource';

async function follow(connection) {
  const news = [];
  const onNotification = ({ method, params }) => news.push(`${method.replace('notifications/', '')} ${params.text}`);
  return { ...(await connect(connection, { onNotification })), news };
}

const overHttp = async (...flags) => remote('streamable-http', (await serve(SDK_FIXTURE, ...flags)).url);
const overStdio = (...flags) => stdio(process.execPath, [SDK_FIXTURE, '--stdio', ...flags]);

test.each([
  ['legacy stdio', () => overStdio('--era', 'legacy')],
  ['modern stdio', () => overStdio('--era', 'modern')],
  ['legacy HTTP', () => overHttp('--era', 'legacy')],
  ['modern HTTP', () => overHttp('--era', 'modern')],
  ['HTTP in both eras', () => overHttp()],
])('over %s each change arrives once, in one form', async (_, define) => {
  const { upstream, call, news } = await follow(await define());
  const change = async (kind) => {
    const before = news.length;
    await call(`test_trigger_${kind}_change`);
    await until(() => news.length > before);
  };
  expect(await upstream.subscribe(uri)).toMatchObject({ kind: 'result' });
  expect(upstream.inFlight).toBe(0);
  for (const kind of ['tool', 'resource', 'prompt']) await change(kind);
  upstream.unsubscribe(uri);
  await until(() => upstream.inFlight === 0);
  await call('test_trigger_resource_change');
  await change('tool');
  const tools = 'tools/list_changed {}';
  expect(news).toEqual([tools, `resources/updated {"uri":"${uri}"}`, 'prompts/list_changed {}', tools]);
});

describe('a modern stream', () => {
  async function start(agree = (filter) => filter) {
    const streams = [];
    const { url } = await listen(({ message: { id, method, params } }, response) => {
      const capabilities = { tools: { listChanged: true }, resources: { subscribe: true } };
      if (method === 'server/discover')
        return response.end(replyTo(id, { supportedVersions: ['2026-07-28'], capabilities }));
      const stream = { id, response, filter: params.notifications, isClosed: false };
      streams.push(stream);
      openStream(response.on('close', () => (stream.isClosed = true)));
      const acknowledgement = { _meta: { [Meta.subscriptionId]: id }, notifications: agree(stream.filter) };
      sendEvent(response, { method: 'notifications/subscriptions/acknowledged', params: acknowledgement });
    });
    return { ...(await follow(remote('streamable-http', url, {}, { protocol: 'modern' }))), streams };
  }

  test.each([
    ['breaks', ({ response }) => response.destroy()],
    ['is ended', ({ id, response }) => response.end(`data: ${replyTo(id)}\n\n`)],
    [
      'is cancelled',
      ({ id, response }) => sendEvent(response, { method: 'notifications/cancelled', params: { requestId: id } }),
    ],
  ])('that %s is opened again, and what it may have missed is announced', async (_, end) => {
    const { upstream, streams, news } = await start();
    await upstream.subscribe(uri);
    const filters = [{ toolsListChanged: true }, { resourceSubscriptions: [uri] }];
    for (const [index, count] of [2, 3].entries()) {
      end(streams[index]);
      await until(() => news.length === count && streams[index].isClosed);
    }
    expect(streams.map(({ filter }) => filter)).toEqual([...filters, ...filters]);
    expect(news).toEqual(['tools/list_changed {}', 'resources/list_changed {}', `resources/updated {"uri":"${uri}"}`]);
  });

  test('keeps the rest of _meta, and news of a stream that is not ours is dropped', async () => {
    const { streams, news } = await start();
    const [{ id, response }] = streams;
    for (const subscription of [id + 1, String(id)]) {
      const _meta = { [Meta.subscriptionId]: subscription, from: subscription };
      sendEvent(response, { method: 'notifications/tools/list_changed', params: { _meta } });
    }
    await until(() => news.length > 0);
    expect(news).toEqual([`tools/list_changed {"_meta":{"from":"${id}"}}`]);
  });

  test('that leaves out the resource is an error, and is closed', async () => {
    const { upstream, streams } = await start(() => ({}));
    expect(await upstream.subscribe(uri)).toMatchObject({ kind: 'error', value: { code: -32602 } });
    await until(() => streams[1].isClosed);
  });
});

test('a new legacy session is given the subscriptions of the lost one', async () => {
  let session = 0;
  const { url, requests } = await listen(({ method, headers, message }, response) => {
    const result = { protocolVersion: '2025-06-18', capabilities: { prompts: {} } };
    if (message.method === 'initialize') response.setHeader('mcp-session-id', ++session);
    else if (headers['mcp-session-id'] !== String(session)) return response.writeHead(404).end();
    response.writeHead(method === 'GET' ? 405 : 200).end(message.id && replyTo(message.id, result));
  });
  const { upstream, call, news } = await follow(remote('streamable-http', url));
  await Promise.all([upstream.subscribe('a:kept'), upstream.subscribe('a:dropped')]);
  upstream.unsubscribe('a:dropped');
  await until(() => upstream.inFlight === 0);
  session++;
  await call('a');
  await until(() => news.length === 3);
  const renewed = requests.filter(({ headers, message }) => headers['mcp-session-id'] === '3' && message.params?.uri);
  expect(renewed.map(({ message }) => [message.method, message.params.uri])).toEqual([
    ['resources/subscribe', 'a:kept'],
  ]);
  expect(news).toEqual(['tools/list_changed {}', 'prompts/list_changed {}', 'resources/updated {"uri":"a:kept"}']);
});
