import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { CallLog } from '@toolway/activity';
import { request } from 'undici';
import { inAnHour, startApiHub, stdio } from './support/api.ts';
import { startDatabaseProxy } from './support/database-proxy.ts';
import { prepareStorage } from './support/database.ts';
import { bearer, call, fixture, startHub, stopHubs } from './support/hub.ts';
import { METRICS_TOKEN, scrape, SCRAPED } from './support/metrics.ts';
import { ALERTS, metricsIn, PANEL_QUERIES, VARIABLE_QUERIES } from './support/monitoring.ts';
import { until } from './support/upstreams.ts';
import { message, openSession, post, STATELESS } from './support/wire.ts';

let hub;
let key;

const now = () => scrape(hub.url);
const get = async (url, headers) => {
  const { statusCode, headers: answered, body } = await request(url, { headers });
  return { status: statusCode, type: answered['content-type'], text: await body.text() };
};

/** By how much each series has grown once `work` is done. */
async function growthBy(work) {
  const before = await now();
  await work();
  const after = await now();
  return (name, labels = {}) => after.sum(name, labels) - before.sum(name, labels);
}

beforeAll(async () => {
  const mcpServers = { a: fixture(), broken: { command: 'toolway-no-such-command' } };
  hub = await startApiHub({ config: { mcpServers }, variables: { ...SCRAPED, BASE_PATH: '/hub' } });
  ({ token: key } = await hub.admin.post('keys', { name: 'all', grant: { all: true } }));
  await hub.ready('a');
});
afterAll(stopHubs);

test('the metrics token and an API token open /metrics, and the metrics token opens nothing else', async () => {
  const { token } = await hub.admin.post('tokens', { name: 'scraper', role: 'auditor', expiresAt: inAnHour() });
  const statusWith = async (credential) => (await get(`${hub.url}/metrics`, credential && bearer(credential))).status;
  const credentials = [METRICS_TOKEN, token, undefined, key, `${METRICS_TOKEN}x`];
  expect(await Promise.all(credentials.map(statusWith))).toEqual([200, 200, 401, 401, 401]);
  expect((await get(`${hub.url}/api/v1/status`, bearer(METRICS_TOKEN))).status).toBe(401);
  expect((await hub.callWith(METRICS_TOKEN, 'a-echo')).status).toBe(401);
});

test('a scraper needs neither the base path nor an allowed host name', async () => {
  const headers = { ...bearer(METRICS_TOKEN), host: 'toolway.some-namespace.svc' };
  expect(await get(new URL('/metrics', hub.url), headers)).toMatchObject({
    status: 200,
    type: 'text/plain; version=0.0.4; charset=utf-8',
    text: expect.stringContaining('\nprocess_cpu_seconds_total '),
  });
});

test('the dashboard and the alerts name only metrics that exist, and the docs name them all', async () => {
  const { text, samples } = await now();
  const families = Array.from(text.matchAll(/^# TYPE (\w+)/gm), ([, name]) => name);
  const exposed = new Set(['up', ...families, ...samples.map(({ name }) => name)]);
  const named = [...PANEL_QUERIES, ...VARIABLE_QUERIES, ...ALERTS.map(({ expr }) => expr)].map(metricsIn);
  expect(named).not.toContainEqual([]);
  expect(named.flat().filter((name) => !exposed.has(name))).toEqual([]);

  const docs = await readFile(new URL('../docs/observability.md', import.meta.url), 'utf8');
  const firstCells = Array.from(docs.matchAll(/^\| `(\w+)`/gm), ([, name]) => name);
  const listed = (prefix) => firstCells.filter((name) => name.startsWith(prefix)).sort();
  expect(listed('toolway_')).toEqual(families.filter((name) => name.startsWith('toolway_')).sort());
  expect(listed('Toolway')).toEqual(ALERTS.map(({ alert }) => alert).sort());
});

test('calls are counted by server and outcome, and timed if they reached an instance', async () => {
  const limits = { callsPerDay: 1 };
  const { token: tight } = await hub.admin.post('keys', { name: 'tight', grant: { all: true }, limits });
  const grown = await growthBy(async () => {
    await hub.callWith(tight, 'a-sleep', { ms: 120 });
    await hub.callWith(tight, 'a-echo');
    await hub.callWith(key, 'a-reply', { result: { content: [], isError: true } });
    await hub.callWith(key, 'a-reply', { error: { code: 1, message: 'no' } });
    await hub.callWith(key, 'nothing');
    await hub.callWith('wrong', 'a-echo');
  });
  for (const outcome of ['ok', 'limited', 'tool_error', 'error']) {
    expect([outcome, grown('toolway_calls_total', { server: 'a', outcome })]).toEqual([outcome, 1]);
  }
  expect(grown('toolway_calls_total', { server: '', outcome: 'refused' })).toBe(1);
  expect(grown('toolway_calls_total')).toBe(5);
  expect(grown('toolway_mcp_requests_total', { method: 'tools/call', reply: 'error' })).toBe(3);
  expect(grown('toolway_http_errors_total', { surface: 'mcp', code: 'key_refused' })).toBe(1);

  expect(grown('toolway_call_duration_seconds_count')).toBe(3);
  expect(grown('toolway_call_duration_seconds_bucket', { le: '+Inf' })).toBe(3);
  expect(grown('toolway_call_duration_seconds_bucket', { le: '300' })).toBe(3);
  expect(grown('toolway_call_duration_seconds_bucket', { le: '0.1' })).toBeLessThan(3);
  expect(grown('toolway_call_duration_seconds_sum')).toBeGreaterThan(0.1);
});

test('sessions and calls in flight show while they last', async () => {
  const session = await openSession(`${hub.url}/mcp`, bearer(key));
  const open = session.post(message('tools/call', { name: 'a-sleep', arguments: { ms: 600_000 } }));
  const gauges = async () => {
    const { sum } = await now();
    return [sum('toolway_sessions'), sum('toolway_mcp_requests_in_flight'), sum('toolway_calls_in_flight')].join();
  };
  await until(async () => (await gauges()) === '1,1,1');
  await session.end();
  await open;
  expect(await gauges()).toBe('0,0,0');
});

test('searches are counted, and a call through call_tool counts once, for its server', async () => {
  const grown = await growthBy(async () => {
    await hub.callWith(key, 'search_tools', { query: 'echo' }, '/$smart');
    await hub.callWith(key, 'search_tools', { query: 'zzzz' }, '/$smart');
    await hub.callWith(key, 'call_tool', { toolName: 'a-echo', arguments: { text: 'x' } }, '/$smart');
  });
  expect(['found', 'empty'].map((result) => grown('toolway_searches_total', { result }))).toEqual([1, 1]);
  expect(grown('toolway_search_duration_seconds_count', { mode: 'lexical' })).toBe(2);
  expect(['a', ''].map((server) => grown('toolway_calls_total', { server }))).toEqual([1, 2]);
});

test('instances show their state and their restarts', async () => {
  const restarts = (await now()).sum('toolway_instance_restarts_total', { server: 'a' });
  await hub.callWith(key, 'a-crash');
  await until(async () => (await now()).sum('toolway_instance_restarts_total', { server: 'a' }) === restarts + 1);
  await hub.ready('a');
  const { sum } = await now();
  expect(['a', 'broken'].map((server) => sum('toolway_server_up', { server }))).toEqual([1, 0]);
  expect(['a', 'broken'].map((server) => sum('toolway_instance_down', { server }))).toEqual([0, 1]);
  expect(sum('toolway_instance_state', { server: 'a', state: 'ready' })).toBe(1);
  expect(sum('toolway_instance_state', { server: 'a' })).toBe(1);
  expect(sum('toolway_log_lines_total', { level: 'warn' })).toBe(hub.log.filter((l) => l.level === 'warn').length);
});

test('nothing that a client sends makes a new series', async () => {
  const series = async () =>
    (await now()).samples
      .filter(({ name }) => /^toolway_(?!instance_(state|cpu|resident))/.test(name))
      .map(({ name, labels }) => name + JSON.stringify(labels));
  const before = await series();
  const { token: another } = await hub.admin.post('keys', { name: 'another', grant: { all: true } });
  for (const word of [randomUUID(), '__proto__', '"}\n']) {
    await hub.callWith(another, word);
    await hub.callWith(another, 'a-pid', {}, `/${encodeURIComponent(word)}`);
    await post(`${hub.url}/mcp`, message(word), { ...bearer(another), ...STATELESS });
    await post(`${hub.url}/mcp`, word, { ...bearer(another), ...STATELESS });
    await hub.admin.send('GET', encodeURIComponent(word));
  }
  expect(await series()).toEqual(before);
  expect((await now()).sum('toolway_mcp_requests_total', { method: 'other' })).toBe(3);
});

test("a server's series follow its name, and go with it", async () => {
  await hub.admin.post('servers', { name: 'first', ...stdio(fixture()) });
  await hub.ready('first');
  await hub.callWith(key, 'first-echo');
  const name = 'second 服务';
  const { id } = await hub.admin.patch('servers/first', { name });
  expect((await now()).sum('toolway_calls_total', { server: name })).toBe(1);
  await hub.admin.delete(`servers/${id}`);
  const { text, sum } = await now();
  expect(text).not.toMatch(/server="(first|second)/);
  expect(sum('toolway_config_revision')).toBe((await hub.admin.get('status')).revision);
});

test('a config file that cannot be applied shows', async () => {
  expect((await now()).sum('toolway_config_file_problems')).toBe(0);
  await writeFile(hub.configPath, '{"mcpServers": ');
  await hub.reload();
  expect((await now()).sum('toolway_config_file_problems')).toBe(1);
});

(process.env.TEST_DATABASE_URL ? test : test.skip)('a hub whose database is down says so, and what waits', async () => {
  const storage = await prepareStorage();
  const proxy = await startDatabaseProxy(storage.variables.DATABASE_URL);
  const variables = { ...SCRAPED, DATABASE_URL: proxy.url };
  const cut = await startHub({ storage, variables, config: { mcpServers: { a: fixture() } } });
  try {
    const client = await cut.connect();
    const read = async () => {
      const { sum } = await scrape(cut.url);
      return [sum('toolway_database_up'), sum('toolway_call_log_buffered_rows')];
    };
    expect(await read()).toEqual([1, 0]);
    proxy.mode = 'down';
    proxy.cut();
    await call(client, 'a-echo');
    expect(await read()).toEqual([0, 1]);
    proxy.mode = 'up';
    // A hub that has noticed the outage opens no connection until its next probe is answered.
    await until(async () => (await read())[0] === 1);
    await cut.app.get(CallLog).flush();
    expect(await read()).toEqual([1, 0]);
  } finally {
    await cut.stop();
    proxy.close();
    await storage.dispose();
  }
});
