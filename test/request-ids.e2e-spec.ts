import { jest } from '@jest/globals';
import { ListsService } from '../libs/dispatch/src/lists.service.ts';
import { HubStatusService } from '../libs/admin-api/src/hub/hub-status.service.ts';
import { startApiHub } from './support/api.ts';
import { bearer, fixture, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';
import { exchange, initialize, message, openSession, openStream, post, STATELESS, toolCall } from './support/wire.ts';

const TRACE_ID = '0af7651916cd43dd8448eb211c80319c';
const traceparent = `00-${TRACE_ID}-b7ad6b7169203331-01`;

let hub;
let key;

const idOf = ({ headers }) => headers['x-request-id'];
const linesOf = (response) => hub.log.filter(({ requestId }) => requestId && requestId === idOf(response));
const send = (body, headers = {}) => post(`${hub.url}/mcp`, body, { ...bearer(key), ...STATELESS, ...headers });

beforeAll(async () => {
  hub = await startApiHub({ config: { mcpServers: { a: fixture() } }, variables: { TOOLWAY_REPLICA_NAME: 'one' } });
  ({ token: key } = await hub.admin.post('keys', { name: 'all', grant: { all: true } }));
  await hub.ready();
});
afterEach(() => jest.restoreAllMocks());
afterAll(stopHubs);

test('each response has an id of its own, be it a stream or a refusal', async () => {
  const session = await openSession(`${hub.url}/mcp`, bearer(key));
  const streams = [await session.listen(), await openStream(`${hub.url}/sse`, { headers: bearer(key) })];
  const responses = [
    ...streams,
    await session.post(toolCall('a-echo')),
    await send(message('ping'), bearer('wrong')),
    await send(message('ping'), { origin: 'https://elsewhere.example' }),
    await hub.admin.send('GET', 'status'),
    await hub.admin.send('GET', 'nothing'),
    await hub.admin.send('GET', '%zz'),
    await exchange(`${hub.url}/health`, { method: 'GET' }),
  ];
  for (const stream of streams) stream.close();
  expect(responses.map(idOf)).toEqual(responses.map(() => expect.stringMatching(/^[\da-f]{12}-\d+$/)));
  expect(new Set(responses.map(idOf)).size).toBe(responses.length);
});

test("the log of an MCP request has its client's id and trace", async () => {
  const opened = await post(`${hub.url}/mcp`, initialize(), bearer(key));
  expect(linesOf(opened).map(({ msg }) => msg)).toEqual(['Session opened', 'Message received']);
  expect(linesOf(opened)[0]).not.toHaveProperty('traceId');

  const called = await send(toolCall('a-echo'), { 'x-request-id': 'from-the-proxy', traceparent });
  const ids = { level: 'debug', requestId: 'from-the-proxy', traceId: TRACE_ID, replica: 'one' };
  expect(linesOf(called)).toMatchObject([
    { ...ids, msg: 'Message received' },
    { ...ids, msg: 'Called', tool: 'echo', outcome: 'ok' },
  ]);
});

test.each(['x'.repeat(129), 'two words', '"},{"level":"error"', ''])('the id %j is replaced', async (given) => {
  expect(idOf(await send(message('ping'), { 'x-request-id': given }))).toMatch(/^[\da-f]{12}-\d+$/);
});

test('a REST write and a refusal leave a line with their route, and a read leaves none', async () => {
  const read = await hub.admin.send('GET', 'status');
  const refused = await hub.admin.send('DELETE', 'servers/private');
  const called = await hub.admin.send('POST', 'catalog/call-tool', { name: 'a-echo' }, { traceparent });
  await until(() => linesOf(called).length === 2);
  expect(linesOf(called)).toMatchObject([
    { msg: 'Called', traceId: TRACE_ID },
    { level: 'info', route: 'POST /api/v1/catalog/call-tool', status: 200, principal: 'root', traceId: TRACE_ID },
  ]);
  expect(linesOf(refused)).toMatchObject([{ msg: 'Request refused', status: 404, code: 'not_found' }]);
  expect(JSON.stringify(linesOf(refused))).not.toContain('private');
  expect(linesOf(read)).toEqual([]);
});

test("the id of a request on which the hub fails leads to the failure's stack", async () => {
  const fail = () => {
    throw new Error('A fault of the hub');
  };
  jest.spyOn(hub.app.get(ListsService), 'result').mockImplementation(fail);
  jest.spyOn(hub.app.get(HubStatusService), 'status').mockImplementation(fail);
  for (const response of [await send(message('tools/list')), await hub.admin.send('GET', 'status')]) {
    expect(linesOf(response).find(({ level }) => level === 'error').err.stack).toContain('A fault of the hub');
  }
});

test('failed calls show at the default level, ten a second at most', async () => {
  jest.spyOn(Date, 'now').mockReturnValue(Date.now());
  const levels = [];
  for (let count = 0; count < 12; count++) {
    levels.push(linesOf(await send(toolCall('a-reply', { error: { code: 1, message: 'no' } }))).at(-1).level);
  }
  expect(levels).toEqual([...Array(10).fill('info'), 'debug', 'debug']);
});

test('every line names the replica', () => {
  expect(new Set(hub.log.map(({ replica }) => replica))).toEqual(new Set(['one']));
});
