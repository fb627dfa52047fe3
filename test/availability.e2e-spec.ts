import { CallLog, CallTotals } from '@toolway/activity';
import { AuditTrail } from '@toolway/changes';
import { request } from 'undici';
import { apiAt, inAnHour, startApiHub } from './support/api.ts';
import { startDatabaseProxy } from './support/database-proxy.ts';
import { prepareStorage, runSql } from './support/database.ts';
import { call, fixture, startHub, stopHubs } from './support/hub.ts';
import { describeOnServer } from './support/open-databases.ts';
import { until } from './support/upstreams.ts';

const config = { mcpServers: { a: fixture() } };

async function health(hub, path) {
  const { statusCode, body } = await request(`${hub.url}/${path}`);
  return { statusCode, ...(await body.json()) };
}

afterAll(stopHubs);

test('a hub that is told to stop turns readiness off, and serves on for TOOLWAY_SHUTDOWN_DELAY', async () => {
  const hub = await startHub({ config, variables: { TOOLWAY_SHUTDOWN_DELAY: '3' } });
  const client = await hub.connect();
  await hub.ready();
  expect(await health(hub, 'health/ready')).toEqual({ statusCode: 200, status: 'ok' });

  const stopped = hub.stop();
  expect(await health(hub, 'health/ready')).toMatchObject({ statusCode: 503, code: 'not_ready' });
  expect(await health(hub, 'health')).toMatchObject({ statusCode: 200 });
  expect(await call(client, 'a-echo', { text: 'late' })).toBe('late');
  await stopped;
  await expect(health(hub, 'health')).rejects.toThrow();
});

describeOnServer('a database server', () => {
  let storage, proxy, hub, client;

  beforeAll(async () => {
    storage = await prepareStorage();
    proxy = await startDatabaseProxy(storage.variables.DATABASE_URL);
    hub = await startApiHub({ config, storage, variables: { DATABASE_URL: `${proxy.url}?sslmode=disable` } });
    client = await hub.client();
  });
  afterAll(async () => {
    await stopHubs();
    proxy.close();
    await storage.dispose();
  });

  async function rowsOnceWritten() {
    await until(() => hub.app.get(CallLog).backlog.buffered === 0);
    return (await runSql(storage.variables.DATABASE_URL, 'SELECT 1 FROM toolway.calls')).length;
  }

  test.each(['commit', 'answer'])('that loses the %s of a batch has each call once', async (part) => {
    const before = await rowsOnceWritten();
    proxy.loses = part;
    await call(client, 'a-pid');
    expect([await rowsOnceWritten(), proxy.loses]).toEqual([before + 1, undefined]);
  });

  test('that falls silent holds up no call, and a write only until that is noticed', async () => {
    const api = apiAt(
      hub.url,
      (await hub.admin.post('tokens', { name: 'watch', role: 'admin', expiresAt: inAnHour() })).token,
    );
    const before = await rowsOnceWritten();
    proxy.mode = 'silent';
    proxy.freeze();
    const write = api.problem('POST', 'groups', { name: 'unheard' });
    expect(await call(client, 'a-echo', { text: 'served' })).toBe('served');
    expect(await write).toMatchObject({ status: 503, code: 'database_unavailable' });
    expect(await health(hub, 'health/ready')).toEqual({ statusCode: 200, status: 'degraded' });
    expect((await hub.callWith('no-such-key', 'a-echo')).status).toBe(401);
    await Promise.all([hub.app.get(AuditTrail).flush(), hub.app.get(CallTotals).flush()]);

    proxy.mode = 'up';
    proxy.cut();
    await until(async () => (await api.get('status')).isDatabaseAvailable);
    expect(await rowsOnceWritten()).toBe(before + 1);
    await api.post('groups', { name: 'unheard' });
    expect(await api.items('audit?action=request.refuse')).toHaveLength(1);
    expect((await api.get('statistics')).total.calls).toBe(before + 1);
  });
});
