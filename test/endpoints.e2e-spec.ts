import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { LEGACY_REVISIONS } from '@toolway/protocol';
import { bearer, call, fixture, namesOf, offering, startHub, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';
import { exchange, initialize, message, notification, openSession, post, STATELESS, toolCall } from './support/wire.ts';

const config = {
  mcpServers: {
    main: fixture('--name', 'the-main-one', '--instructions', 'Be kind.'),
    files: offering('read', 'write'),
    'team/数据 库': offering('query'),
    twin: offering('shadowed'),
  },
  groups: [
    { name: 'dev', servers: [{ name: 'files', tools: ['read'] }] },
    { name: 'twin', servers: ['files'] },
    { name: 'lean', mode: 'smart', servers: ['files'] },
  ],
};
const SMART = ['search_tools', 'describe_tool', 'call_tool'];

let hub;
let url;
let headers;

beforeAll(async () => {
  hub = await startHub({ config });
  await hub.ready();
  url = `${hub.url}/mcp`;
  headers = { ...bearer(hub.key), ...STATELESS };
});
afterAll(stopHubs);

describe.each(['/mcp', '/sse'])('%s', (root) => {
  test('offers every server', async () => {
    const client = await hub.connect(root);
    expect(await namesOf(client)).toEqual(expect.arrayContaining(['files-read', 'files-write', 'main-echo']));
    expect(await call(client, 'main-echo', { text: 'hello' })).toBe('hello');
    expect(await client.ping()).toEqual({});
  });

  test.each([
    ['/dev', ['files-read']],
    ['/dev/', ['files-read']],
    ['/twin', ['files-read', 'files-write']],
    ['/files', ['read', 'write']],
    [`/${encodeURIComponent('team/数据 库')}`, ['query']],
    ['/lean', SMART],
    ['/$smart', SMART],
    ['/%24smart/dev', SMART],
  ])('%s lists %j', async (path, names) => {
    expect(await namesOf(await hub.connect(root + path))).toEqual(names);
  });

  test("a server's own endpoint introduces that server", async () => {
    const client = await hub.connect(`${root}/main`);
    expect(client.getServerVersion().name).toBe('the-main-one');
    expect(client.getInstructions()).toBe('Be kind.');
  });

  test.each(['/nope', '/$smart/nope', '/$clever'])('%s is 404', async (path) => {
    const { status, json } = await exchange(hub.url + root + path, { method: 'GET', headers });
    expect([status, json.error.data.code]).toEqual([404, 'unknown_endpoint']);
  });

  test('a change is pushed to the clients whose list it changes, and to no other', async () => {
    const heard = { '': 0, '/main': 0, '/dev': 0, '/$smart': 0 };
    const clients = {};
    for (const path of Object.keys(heard)) {
      clients[path] = await hub.connect(root + path);
      clients[path].setNotificationHandler(ToolListChangedNotificationSchema, () => void heard[path]++);
    }
    const name = `added_${root.slice(1)}`;
    await call(clients[''], 'main-set_tools', { tools: [{ name, inputSchema: { type: 'object' } }] });
    await until(() => heard[''] && heard['/main']);
    expect(await namesOf(clients[''])).toContain(`main-${name}`);
    await Promise.all(Object.values(clients).map((client) => client.ping()));
    expect(heard).toEqual({ '': 1, '/main': 1, '/dev': 0, '/$smart': 0 });
  });
});

test.each(LEGACY_REVISIONS)('revision %s is echoed and served', async (revision) => {
  expect((await post(url, initialize(revision), headers)).json.result.protocolVersion).toBe(revision);
  const session = await openSession(url, bearer(hub.key), revision);
  expect((await session.post(notification('notifications/initialized'))).status).toBe(202);
  expect((await session.post(toolCall('main-echo', { text: 'a' }))).json.result.content[0].text).toBe('a');
});

test('an unknown revision is answered with the latest', async () => {
  expect((await post(url, initialize('2023-01-01'), headers)).json.result.protocolVersion).toBe('2025-11-25');
});

test.each([
  [undefined, 'application/json'],
  ['*/*', 'application/json'],
  ['application/json', 'application/json'],
  ['application/json, text/event-stream', 'application/json'],
  ['text/event-stream', 'text/event-stream'],
])('Accept: %s is answered with %s', async (accept, type) => {
  const response = await post(url, message('ping'), { ...headers, accept });
  expect([response.headers['content-type'], response.json.result]).toEqual([type, {}]);
});

test('a batch is answered as one, with an error for its broken member', async () => {
  const batch = [toolCall('main-echo', { text: 'a' }, 'x'), notification('notifications/initialized'), { id: 7 }];
  expect((await post(url, batch, headers)).json).toMatchObject([
    { id: 'x', result: { content: [{ text: 'a' }] } },
    { id: 7, error: { code: -32600 } },
  ]);
});

test('the global route and the route by group name can be turned off', async () => {
  await hub.apply({ ...config, systemConfig: { routing: { enableGlobalRoute: false, enableGroupNameRoute: false } } });
  const statusOf = async (path) => (await post(url + path, message('ping'), headers)).status;
  expect(await Promise.all(['', '/$smart', '/dev', '/files'].map(statusOf))).toEqual([403, 403, 403, 200]);
});
