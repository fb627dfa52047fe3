import { randomBytes } from 'node:crypto';
import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';
import { Replicas } from '@toolway/replicas';
import { startApiHub } from './support/api.ts';
import { startCollector } from './support/collector.ts';
import { prepareStorage } from './support/database.ts';
import { bearer, call, fixture, startHub, stopHubs, textOf } from './support/hub.ts';
import { scrape, SCRAPED } from './support/metrics.ts';
import { describeOnServer } from './support/open-databases.ts';
import { startReplicas } from './support/replicas.ts';
import { cleanUp, listen, replyTo, until } from './support/upstreams.ts';
import { exchange, message, modernRequest, post, STATELESS, toolCall } from './support/wire.ts';

let collector;
let hub;
let key;
let remote;
let untraced;

function newParent(flags = '01') {
  const [traceId, spanId] = [16, 8].map((bytes) => randomBytes(bytes).toString('hex'));
  return { traceId, spanId, traceparent: `00-${traceId}-${spanId}-${flags}` };
}
const traceparentOf = ({ traceId, spanId }) => `00-${traceId}-${spanId}-01`;
const send = (body, headers = {}, path = '') =>
  post(`${hub.url}/mcp${path}`, body, { ...bearer(key), ...STATELESS, ...headers });
const asking = (_meta, name = 'a-received') => message('tools/call', { name, _meta });
const metaIn = ({ json }) => JSON.parse(textOf(json.result)).params._meta;
const isSdkLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => /sdk-trace/.test(path));

const RESULTS = {
  initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'b', version: '1' } },
  'tools/list': { tools: [{ name: 'work', inputSchema: { type: 'object' } }] },
  'tools/call': { content: [] },
};

/** Before any hub of this file has loaded the SDK. */
async function callUntraced() {
  const variables = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' };
  const off = await startHub({ config: { mcpServers: { a: fixture() } }, variables });
  const { traceparent } = newParent();
  const answer = await post(`${off.url}/mcp`, asking({ traceparent }), { ...bearer(off.key), ...STATELESS });
  await off.stop();
  return { log: off.log, traceparent, meta: metaIn(answer), hasSdk: isSdkLoaded(), sent: collector.requests.length };
}

beforeAll(async () => {
  collector = await startCollector();
  untraced = await callUntraced();
  remote = await listen(({ message: { id, method } }, response) => {
    if (id === undefined || !RESULTS[method]) return response.writeHead(id === undefined ? 202 : 400).end();
    response.writeHead(200, { 'content-type': 'application/json' }).end(replyTo(id, RESULTS[method]));
  });
  // The SDK reads these from the process.
  Object.assign(process.env, { OTEL_BSP_SCHEDULE_DELAY: '1', OTEL_RESOURCE_ATTRIBUTES: 'team=tools' });
  hub = await startApiHub({
    config: { mcpServers: { a: { ...fixture(), inheritEnv: true }, b: { type: 'streamable-http', url: remote.url } } },
    variables: {
      ...SCRAPED,
      TOOLWAY_REPLICA_NAME: 'one',
      OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_EXPORTER_OTLP_HEADERS: 'api-key=collector-secret',
    },
  });
  ({ token: key } = await hub.admin.post('keys', { name: 'all', grant: { all: true } }));
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await cleanUp();
  await collector.close();
});

test('a hub that cannot follow the variables says why, loads no SDK, and relays `_meta` as it came', () => {
  expect(untraced).toMatchObject({ hasSdk: false, sent: 0, meta: { traceparent: untraced.traceparent } });
  expect(untraced.log.find(({ msg }) => msg === 'Traces are off').cause).toMatch(/^OTEL_EXPORTER_OTLP_PROTOCOL must/);
  expect(isSdkLoaded()).toBe(true);
});

test('a trace continues from a header to a stdio server, and the log names it', async () => {
  const { traceId, spanId, traceparent } = newParent();
  const answer = await send(asking(), { traceparent, tracestate: 'vendor=1', 'x-request-id': 'traced' });
  const { server, client } = await collector.trace(traceId);
  expect(server).toMatchObject({
    name: 'tools/call a-received',
    parentSpanId: spanId,
    hasFailed: false,
    attributes: { 'mcp.method.name': 'tools/call', 'toolway.request.id': 'traced', 'toolway.principal.name': 'all' },
    resource: { 'service.name': 'toolway', 'service.instance.id': 'one', team: 'tools' },
  });
  expect(client).toMatchObject({
    name: 'tools/call received',
    parentSpanId: server.spanId,
    attributes: { 'gen_ai.tool.name': 'received', 'toolway.server.name': 'a' },
  });
  expect(metaIn(answer)).toEqual({ traceparent: traceparentOf(client), tracestate: 'vendor=1' });
  expect(hub.log.findLast(({ msg }) => msg === 'Called')).toMatchObject({ requestId: 'traced', traceId });
  expect(collector.requests[0]).toMatchObject({ url: '/v1/traces', headers: { 'api-key': 'collector-secret' } });
});

test('a trace continues from `_meta` to an HTTP server, and the trace of the header is linked', async () => {
  const [{ traceId, spanId, traceparent }, other] = [newParent(), newParent()];
  await send(asking({ traceparent, baggage: 'user=1' }, 'b-work'), { traceparent: other.traceparent });
  const { server, client } = await collector.trace(traceId);
  expect(server).toMatchObject({ parentSpanId: spanId, links: [{ traceId: other.traceId, spanId: other.spanId }] });
  const { headers, message: sent } = remote.requests.findLast((request) => request.message.method === 'tools/call');
  expect(headers.traceparent).toBe(traceparentOf(client));
  expect(sent.params._meta).toEqual({ traceparent: traceparentOf(client), baggage: 'user=1' });
});

test.each([
  ['with progress', (_meta) => send(asking({ ..._meta, progressToken: 'p' }))],
  [
    'through call_tool',
    (_meta) =>
      send(message('tools/call', { name: 'call_tool', arguments: { toolName: 'a-received' }, _meta }), {}, '/$smart'),
  ],
  [
    'from a modern client',
    (_meta) => {
      const request = modernRequest('tools/call', { name: 'a-received', _meta });
      return exchange(`${hub.url}/mcp`, { ...request, headers: { ...request.headers, ...bearer(key) } });
    },
  ],
  [
    'from the REST API',
    async (headers) => {
      const { json } = await hub.admin.send('POST', 'catalog/call-tool', { name: 'a-received' }, headers);
      return { json: { result: json } };
    },
  ],
])('a call %s continues its trace', async (_, calling) => {
  const { traceId, spanId, traceparent } = newParent();
  const answer = await calling({ traceparent });
  const { server, client } = await collector.trace(traceId);
  expect([server.parentSpanId, client.parentSpanId]).toEqual([spanId, server.spanId]);
  expect(metaIn(answer).traceparent).toBe(traceparentOf(client));
});

test('a REST span is named for its route, and not for its address', async () => {
  const { traceId, traceparent } = newParent();
  await hub.admin.send('GET', 'servers/nobody', undefined, { traceparent });
  const { server } = await collector.trace(traceId);
  expect(server.name).toMatch(/^GET \/api\/v1\/servers\/:\w+$/);
  expect(server).toMatchObject({ hasFailed: false, attributes: { 'http.response.status_code': 404 } });
});

test.each([
  [undefined],
  [null],
  [{ traceparent: 7 }],
  [{ traceparent: 'nonsense', tracestate: 'vendor=1' }],
  [{ traceparent: `00-${'0'.repeat(32)}-${'1'.repeat(16)}-01` }],
])('a call whose `_meta` is %j begins a trace', async (_meta) => {
  const meta = metaIn(await send(asking(_meta)));
  const { server, client } = await collector.trace(meta.traceparent.split('-')[1]);
  expect(server.parentSpanId).toBeUndefined();
  expect(meta).toEqual({ traceparent: traceparentOf(client) });
});

test('a tracestate that no header could hold is left out', async () => {
  const { json } = await send(asking({ ...newParent(), tracestate: 'a=1\r\nb: 服务' }, 'b-work'));
  expect(json.result).toEqual({ content: [] });
  const { headers } = remote.requests.findLast((request) => request.message.method === 'tools/call');
  expect(headers.tracestate).toBeUndefined();
});

test('a trace that its client does not sample goes on, and is not exported', async () => {
  const [unsampled, later] = [newParent('00'), newParent()];
  const { traceparent } = metaIn(await send(asking(), { traceparent: unsampled.traceparent }));
  expect(traceparent).toMatch(new RegExp(`^00-${unsampled.traceId}-\\w{16}-00$`));
  await send(asking(), { traceparent: later.traceparent });
  await collector.trace(later.traceId);
  expect(collector.spans.filter(({ traceId }) => traceId === unsampled.traceId)).toEqual([]);
});

test.each([
  [toolCall('a-reply', { result: { content: [], isError: true } }), 'tools/call a-reply', 'tool_error'],
  [toolCall('a-reply', { error: { code: 7, message: 'private' } }), 'tools/call a-reply', '7'],
  [toolCall('a-crash', { text: 'private' }), 'tools/call a-crash', '-31001'],
  [toolCall('made-up'), 'tools/call', undefined],
  [message('resources/read', { uri: 'made://up?private' }), 'resources/read', undefined],
  [message('made/up'), '_OTHER', undefined],
])('the spans of %j tell how it failed, and hold no payload', async (body, name, errorType) => {
  const { traceId, traceparent } = newParent();
  await send(body, { traceparent });
  const { server, client } = await collector.trace(traceId);
  expect([server.name, server.hasFailed]).toEqual([name, errorType !== undefined]);
  expect([server.attributes['error.type'], client?.attributes['error.type']]).toEqual([errorType, errorType]);
  expect(JSON.stringify([server, client])).not.toContain('private');
});

test("a server that inherits everything is not given the collector's key", async () => {
  const variables = await call(await hub.client(), 'a-env');
  expect(variables).toContain('OTEL_EXPORTER_OTLP_ENDPOINT');
  expect(variables).not.toContain('collector-secret');
});

test('a busy collector is tried again, and what it refuses is counted and logged once', async () => {
  async function ping(...statuses) {
    const { traceId, traceparent } = newParent();
    collector.statuses.push(...statuses);
    await send(message('ping'), { traceparent });
    await until(() => collector.statuses.length === 0);
    return traceId;
  }
  await collector.trace(await ping());
  await collector.trace(await ping(503));
  await ping(400);
  await ping(400);
  await collector.trace(await ping());

  await until(() => hub.log.some(({ msg }) => msg === 'Spans are exported again'));
  expect(hub.log.filter(({ msg }) => msg.startsWith('Cannot export'))).toMatchObject([
    { level: 'warn', cause: 'The collector answered 400.' },
  ]);
  const { sum } = await scrape(hub.url);
  expect(['exported', 'failed'].map((result) => sum('toolway_spans_total', { result }))).toEqual([
    collector.spans.length,
    2,
  ]);
});

test('a hub that stops sends what is left, as protobuf, and does not wait for a silent collector', async () => {
  process.env.OTEL_BSP_SCHEDULE_DELAY = '600000';
  const variables = {
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/last`,
    OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
    OTEL_EXPORTER_OTLP_TIMEOUT: '600000',
  };
  const stopping = await startHub({ variables });
  const { traceId, traceparent } = newParent();
  await post(`${stopping.url}/mcp`, message('ping'), { ...bearer(stopping.key), ...STATELESS, traceparent });
  collector.statuses.push(0);
  await stopping.stop();

  const { url, headers, body } = collector.requests.at(-1);
  expect([url, headers['content-type'], headers['content-encoding']]).toEqual([
    '/last',
    'application/x-protobuf',
    'gzip',
  ]);
  expect(gunzipSync(body).toString('hex')).toContain(traceId);
  await until(() => stopping.log.some(({ cause }) => cause === 'The hub has stopped.'));
});

describeOnServer('on replicas', () => {
  test('a call that is passed on stays in one trace, though its client has none', async () => {
    const storage = await prepareStorage();
    const replicas = await startReplicas(storage, ['first', 'second'], {
      config: { mcpServers: { own: { ...fixture(), isolation: 'session' } } },
      variables: { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' },
    });
    const follower = replicas.find(({ app }) => app.get(Replicas).leader !== app.get(Replicas).self);
    const { token } = await follower.admin.post('keys', { name: 'all', grant: { all: true } });
    await post(`${follower.url}/mcp`, toolCall('own-pid'), { ...bearer(token), ...STATELESS });
    await Promise.all(replicas.map((replica) => replica.stop()));
    await storage.dispose();

    const spans = collector.spans.filter(({ name, kind }) => name === 'tools/call own-pid' && kind === 'server');
    const [outer, inner] = spans.sort((a, b) => Number(Boolean(a.parentSpanId)) - Number(Boolean(b.parentSpanId)));
    expect(inner).toMatchObject({ traceId: outer.traceId, parentSpanId: outer.spanId });
  });
});
