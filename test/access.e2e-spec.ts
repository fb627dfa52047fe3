import { PassThrough } from 'node:stream';
import { AuditEntryEntity } from '@toolway/changes';
import { DataSource } from 'typeorm';
import { bearer, call, countsOf, fixture, namesOf, offering, startHub, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';
import { exchange, message, openSession, openStream, post, STATELESS, toolCall } from './support/wire.ts';

const PING = message('ping');
const SECRET = 'hunter2-upstream-secret';
const scoped = (token, reach) => ({ name: token.slice(4), token, ...reach });
const bearerKeys = [
  scoped('key-for-a', { accessType: 'servers', allowedServers: ['a'] }),
  scoped('key-for-readers', { accessType: 'groups', allowedGroups: ['readers'] }),
  scoped('key-for-nothing', { accessType: 'servers', allowedServers: [] }),
  scoped('key-for-a-while', { accessType: 'all' }),
];

let config;
let hub;
let url;

beforeAll(async () => {
  config = {
    mcpServers: {
      a: { ...fixture(), env: { TOKEN: SECRET } },
      vault: offering({ name: 'echo', description: 'echo echo text' }, 'unlock'),
      broken: { command: 'toolway-no-such-command', args: [`--token=${SECRET}`] },
    },
    groups: [
      { name: 'both', servers: ['a', 'vault'] },
      { name: 'readers', servers: [{ name: 'a', tools: ['echo'] }] },
    ],
    bearerKeys,
  };
  hub = await startHub({ config, variables: { TOOLWAY_ALLOWED_ORIGINS: 'https://app.example.com' } });
  url = `${hub.url}/mcp`;
  await hub.ready('a', 'vault');
});
afterEach(() => hub.apply(config));
afterAll(stopHubs);

describe('keys', () => {
  test.each(['/mcp', '/mcp/nope', '/sse', '/messages?sessionId=x'])('%s needs a right one', async (path) => {
    const missing = await post(hub.url + path, PING);
    expect([missing.status, missing.headers['www-authenticate']]).toEqual([401, 'Bearer realm="Toolway"']);
    expect((await post(hub.url + path, PING, bearer('wrong'))).json.error.data.code).toBe('key_refused');
  });

  test("a key for one server sees nothing of another, on their group's endpoint", async () => {
    const key = bearer('key-for-a');
    const smart = await hub.connect('/mcp/$smart/both', key);
    const seen = [
      await (await hub.connect('/mcp/both', key)).listTools(),
      await smart.listTools(),
      await call(smart, 'search_tools', { query: 'unlock echo' }),
      await call(smart, 'describe_tool', { toolName: 'unlock' }),
      await call(smart, 'call_tool', { toolName: 'echo' }),
    ];
    expect(JSON.stringify(seen)).toContain('a-echo');
    expect(JSON.stringify(seen)).not.toContain('vault');
    expect(await call(smart, 'call_tool', { toolName: 'vault-unlock' })).toContain('Unknown tool');
  });

  test("a key for a group reaches that group's selection and no more, on every endpoint", async () => {
    const key = bearer('key-for-readers');
    expect(await namesOf(await hub.connect('/mcp', key))).toEqual(['a-echo']);
    expect(await namesOf(await hub.connect('/sse/both', key))).toEqual(['a-echo']);
    const direct = await hub.connect('/mcp/a', key);
    expect(await namesOf(direct)).toEqual(['echo']);
    await expect(call(direct, 'pid')).rejects.toThrow('Unknown tool');
  });

  test('an empty grant reaches nothing', async () => {
    expect(await namesOf(await hub.connect('/mcp', bearer('key-for-nothing')))).toEqual([]);
  });

  test('search filters before it limits', async () => {
    const best = async (key) => {
      const smart = await hub.connect('/mcp/$smart', bearer(key));
      return JSON.parse(await call(smart, 'search_tools', { query: 'unlock echo', limit: 1 })).tools;
    };
    expect(await best(hub.key)).toMatchObject([{ serverName: 'vault' }]);
    expect(await best('key-for-a')).toMatchObject([{ name: 'a-echo' }]);
  });

  test("another principal's session is unknown", async () => {
    const session = await openSession(url, bearer(hub.key));
    expect((await session.post(PING, bearer('key-for-a'))).status).toBe(404);
    const stream = await openStream(`${hub.url}/sse`, { headers: bearer(hub.key) });
    await until(() => stream.events.length > 0);
    expect((await post(hub.url + stream.events[0].data, PING, bearer('key-for-a'))).status).toBe(404);
  });

  test('revoking a key closes its streams and ends its calls', async () => {
    const key = bearer('key-for-a-while');
    const session = await openSession(url, key);
    const streams = [await session.listen(), await openStream(`${hub.url}/sse`, { headers: key })];
    const observer = await hub.connect();
    const running = post(url, toolCall('a-sleep', { ms: 50_000 }), { ...key, ...STATELESS });
    await until(async () => (await countsOf(observer, 'a')).calls.sleep);

    await hub.apply({ ...config, bearerKeys: bearerKeys.slice(0, -1) });
    await until(() => streams.every(({ isClosed }) => isClosed));
    expect((await running).json.error.message).toContain('revoked');
    expect((await session.post(PING)).status).toBe(401);
  });

  test('a key that is revoked while its request is still arriving runs nothing', async () => {
    const late = [...bearerKeys, scoped('key-for-latecomers', { accessType: 'all' })];
    await hub.apply({ ...config, bearerKeys: late });
    const witness = await openStream(`${hub.url}/sse`, { headers: bearer('key-for-latecomers') });
    const body = new PassThrough();
    body.write(' ');
    const arrived = new Promise((resolve) => hub.app.getHttpServer().once('request', resolve));
    const slow = post(url, body, { ...bearer('key-for-latecomers'), ...STATELESS });
    await arrived;

    await hub.apply(config);
    await until(() => witness.isClosed);
    body.end(JSON.stringify(toolCall('a-env')));
    expect((await slow).json.error?.message).toContain('revoked');
    expect((await countsOf(await hub.connect(), 'a')).calls.env).toBeUndefined();
  });
});

test('a disabled tool is refused on every route, in sessions that are already open', async () => {
  const clients = {};
  for (const root of ['/mcp', '/sse']) {
    for (const path of ['', '/both', '/a', '/$smart', '/$smart/both', '/$smart/a', '/$browse', '/$browse/both']) {
      clients[root + path] = await hub.connect(root + path);
    }
  }
  const a = { ...config.mcpServers.a, tools: { pid: { enabled: false } } };
  await hub.apply({ ...config, mcpServers: { ...config.mcpServers, a } });

  for (const [path, client] of Object.entries(clients)) {
    for (const name of ['a-pid', 'pid']) await expect(call(client, name)).rejects.toThrow('Unknown tool');
    expect((await namesOf(client)).join()).not.toContain('pid');
    if (path.includes('$browse')) {
      for (const toolName of ['a-pid', 'pid', 'PID', 'mcp__a__pid']) {
        for (const tool of ['call_tool', 'get_tool']) {
          expect(await call(client, tool, { serverName: 'a', toolName })).toContain('Unknown tool');
        }
      }
      expect(await call(client, 'list_tools', { serverName: 'a' })).not.toContain('"pid"');
    }
    if (!path.includes('$smart')) continue;
    for (const target of [{ toolName: 'a-pid' }, { toolName: 'pid' }, { toolName: 'pid', serverName: 'a' }]) {
      expect(await call(client, 'call_tool', target)).toContain('Unknown tool');
      expect(await call(client, 'describe_tool', target)).toContain('Unknown tool');
    }
    expect(await call(client, 'search_tools', { query: 'pid' })).not.toContain('a-pid');
  }
  expect((await countsOf(clients['/mcp'], 'a')).calls.pid).toBeUndefined();
});

describe('anonymous access', () => {
  const turnOn = (target) => target.apply({ ...config, systemConfig: { routing: { enableBearerAuth: false } } });
  const from = (target, remoteAddress, headers = {}) =>
    target.app.inject({
      method: 'POST',
      url: '/mcp',
      remoteAddress,
      headers: { host: 'localhost', ...STATELESS, ...headers },
      payload: PING,
    });

  test('covers this machine alone, and never a wrong key', async () => {
    await turnOn(hub);
    expect(await call(await hub.connect('/mcp', {}), 'a-echo', { text: 'hi' })).toBe('hi');
    expect((await from(hub, '127.0.0.1', bearer('wrong'))).statusCode).toBe(401);
    for (const refused of [
      await from(hub, '192.0.2.7'),
      await from(hub, '127.0.0.1', { 'x-forwarded-for': '192.0.2.7' }),
      await from(hub, '127.0.0.1', { host: '192.0.2.1' }),
    ]) {
      expect([refused.statusCode, refused.body]).toEqual([401, expect.stringContaining('TOOLWAY_ALLOW_ANONYMOUS')]);
    }
  });

  test('TOOLWAY_ALLOW_ANONYMOUS widens it, and does not turn it on', async () => {
    const open = await startHub({ variables: { TOOLWAY_ALLOW_ANONYMOUS: 'true' } });
    expect((await from(open, '192.0.2.7')).statusCode).toBe(401);
    await open.apply({ systemConfig: { routing: { enableBearerAuth: false } } });
    expect((await from(open, '192.0.2.7')).statusCode).toBe(200);
  });
});

describe('hosts and origins', () => {
  const ping = (headers) => post(url, PING, { ...bearer(hub.key), ...STATELESS, ...headers });

  test.each([
    [{ host: 'evil.example' }, 'TOOLWAY_ALLOWED_HOSTS'],
    [{ origin: 'https://evil.example' }, 'TOOLWAY_ALLOWED_ORIGINS'],
    [{ origin: 'null' }, 'TOOLWAY_ALLOWED_ORIGINS'],
    [{ origin: 'http://localhost:1' }, 'TOOLWAY_ALLOWED_ORIGINS'],
  ])('%j is refused, naming the setting', async (headers, setting) => {
    const response = await ping(headers);
    expect([response.status, response.text]).toEqual([403, expect.stringContaining(setting)]);
    expect(response.headers['access-control-allow-origin']).toBeUndefined();
  });

  test('a forwarded host counts for nothing without TRUST_PROXY', async () => {
    expect((await ping({ host: 'evil.example', 'x-forwarded-host': 'localhost' })).status).toBe(403);
  });

  test('an allowed origin gets CORS, on refusals too', async () => {
    const origin = 'https://app.example.com';
    const asked = {
      origin,
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'authorization',
    };
    const preflight = await exchange(url, { method: 'OPTIONS', headers: asked });
    expect([preflight.status, preflight.headers['access-control-allow-headers']]).toEqual([204, 'authorization']);
    for (const { headers } of [preflight, await ping({ origin }), await post(url, PING, { origin })]) {
      expect(headers['access-control-allow-origin']).toBe(origin);
      expect(headers['access-control-expose-headers']).toContain('Mcp-Session-Id');
    }
  });

  test.each(['/health', '/health/ready'])('%s answers any host, with no key', async (path) => {
    const { status, json } = await exchange(hub.url + path, { method: 'GET', headers: { host: 'pod.internal' } });
    expect([status, json]).toEqual([200, { status: 'ok' }]);
  });
});

test.each([
  ['passes on', '', '/x/hub/mcp', 'start the hub with BASE_PATH=/x/hub'],
  ['takes off', '/x/hub', '/mcp', 'If it takes the prefix off, unset that'],
])('a BASE_PATH at odds with the prefix that a proxy %s is named', async (_, BASE_PATH, path, remedy) => {
  const { url } = await startHub({ variables: { BASE_PATH, PUBLIC_URL: 'https://mcp.example.com/x/hub' } });
  const answer = await post(new URL(path, url).href, message('ping'), { 'x-forwarded-for': '192.0.2.7' });
  expect(answer).toMatchObject({ status: 404, text: expect.stringContaining(remedy) });
});

test('behind a proxy, routes follow BASE_PATH and the SSE address follows PUBLIC_URL', async () => {
  const variables = { BASE_PATH: '/hub', PUBLIC_URL: 'https://mcp.example.com/x/hub', TRUST_PROXY: 'loopback' };
  const behind = await startHub({ variables });
  const { origin } = new URL(behind.url);
  const headers = { ...bearer(behind.key), ...STATELESS, host: 'upstream', 'x-forwarded-host': 'mcp.example.com' };
  const statusOf = async (path) => (await post(origin + path, PING, headers)).status;
  expect(await Promise.all(['/hub/mcp', '/mcp', '/hubby/mcp'].map(statusOf))).toEqual([200, 404, 404]);
  for (const path of ['/health', '/hub/health']) expect((await fetch(origin + path)).status).toBe(200);

  const stream = await openStream(`${behind.url}/sse`, { headers });
  await until(() => stream.events.length > 0);
  expect(stream.events[0].data).toMatch(/^\/x\/hub\/messages\?sessionId=/);
});

test('no secret is in the log, the audit or an error', async () => {
  const failed = await post(url, toolCall('broken-anything', { text: SECRET }), { ...bearer(hub.key), ...STATELESS });
  expect(failed.json.error.message).toContain('not running');
  const { headers } = await openSession(url, bearer(hub.key));
  const audit = await hub.app.get(DataSource).manager.find(AuditEntryEntity);
  const shown = JSON.stringify([hub.log, audit, failed.text]);
  expect(shown).toContain('toolway-no-such-command');
  for (const secret of [SECRET, hub.key, hub.credentials.password, 'key-for-a', headers['mcp-session-id']]) {
    expect(shown).not.toContain(secret);
  }
});
