import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import { apiAt, inAnHour } from '../support/api.ts';
import { cliOn } from '../support/cli.ts';
import { stopCommands } from '../support/command.ts';
import { prepareServerStorage, runSql } from '../support/database.ts';
import { KEY, startHubProcess } from '../support/hub-process.ts';
import { bearer, fixture } from '../support/hub.ts';
import { startLoad } from '../support/load.ts';
import { scrape, SCRAPED } from '../support/metrics.ts';
import { startOwnPostgres } from '../support/own-postgres.ts';
import { times } from '../support/supervision.ts';
import { until } from '../support/upstreams.ts';
import { openSession, post, STATELESS } from '../support/wire.ts';

const OUTAGE_MS = 60_000;
const SMALL_BUFFER = 1000;

let postgres;
const storages = [];

afterAll(async () => {
  await stopCommands();
  await Promise.allSettled(storages.map((storage) => storage.dispose()));
  await postgres?.remove();
});

/** A hub under load on a database of its own, so that one outage tries both a buffer that lasts and one that fills. */
async function loadedHub(systemConfig = {}) {
  const storage = await prepareServerStorage(postgres.url);
  storages.push(storage);
  const hub = await startHubProcess(storage, { mcpServers: { a: fixture() }, systemConfig }, { variables: SCRAPED });
  // Unlike a sign-in, an API token is checked without the database.
  const { token } = await hub.admin.post('tokens', { name: 'watch', role: 'admin', expiresAt: inAnHour() });
  const mcp = `${hub.url}/mcp`;
  const session = await openSession(mcp, bearer(KEY));
  const senders = [
    session.post,
    (message) => post(mcp, message, { ...bearer(KEY), ...STATELESS }),
    async (message) => (await openSession(mcp, bearer(KEY))).post(message),
  ];
  const load = startLoad(
    times(9, (caller) => senders[caller % senders.length]),
    'a-echo',
  );
  const rows = async () =>
    (await runSql(storage.variables.DATABASE_URL, 'SELECT count(*)::int FROM toolway.calls'))[0].count;
  return { ...hub, api: apiAt(hub.url, token), cli: cliOn(storage.dataDir), load, rows };
}

test('while PostgreSQL is away for a minute calls go on and writes get 503, and no row is lost uncounted', async () => {
  postgres = await startOwnPostgres();
  const hubs = await Promise.all([loadedHub(), loadedHub({ limits: { unwrittenCalls: SMALL_BUFFER } })]);
  const [roomy, small] = hubs;
  for (const { rows } of hubs) await until(async () => (await rows()) > 100);

  await postgres.halt();
  const backAt = performance.now() + OUTAGE_MS;
  let writes = 0;
  do {
    const before = hubs.map(({ load }) => load.answered.length);
    for (const { api, admin } of hubs) {
      for (const client of [api, admin]) {
        expect(await client.send('POST', 'groups', { name: `refused-${writes++}` })).toMatchObject({
          status: 503,
          headers: { 'retry-after': '5' },
          json: { code: 'database_unavailable' },
        });
      }
    }
    await sleep(5000);
    hubs.forEach(({ load }, at) => expect(load.answered.length).toBeGreaterThan(before[at]));
  } while (performance.now() < backAt);

  const ready = await request(`${roomy.url}/health/ready`);
  expect([ready.statusCode, await ready.body.json()]).toEqual([200, { status: 'degraded' }]);
  expect(await small.api.get('status')).toMatchObject({
    isDatabaseAvailable: false,
    callLog: { unwritten: SMALL_BUFFER },
  });
  expect((await small.cli.run('status')).stdout).toMatch(/does not answer[^]*1,?000 rows held.*rows dropped/);
  const { unwritten } = (await roomy.api.get('status')).callLog;

  await postgres.resume();
  for (const { api, admin, load } of hubs) {
    await until(async () => (await api.get('status')).isDatabaseAvailable);
    await admin.post('groups', { name: 'accepted' });
    expect((await api.items('groups')).map(({ name }) => name)).toEqual(['accepted']);
    await load.stop();
  }

  const dropped = [];
  for (const { url, api, load, rows, logged } of hubs) {
    await until(async () => (await scrape(url)).sum('toolway_call_log_buffered_rows') === 0);
    const { callLog } = await api.get('status');
    expect(load.failures).toEqual([]);
    expect((await rows()) + callLog.dropped).toBe(load.answered.length);
    expect((await scrape(url)).sum('toolway_call_log_dropped_rows_total')).toBe(callLog.dropped);
    const errors = logged('error');
    expect(errors.reduce((sum, { calls = 0 }) => sum + calls, 0)).toBe(callLog.dropped);
    expect(errors.filter(({ calls }) => !calls)).toMatchObject([{ msg: expect.stringContaining('database is away') }]);
    dropped.push(callLog.dropped);
  }
  const warnings = roomy.logged('warn').length;
  console.log({ answered: hubs.map(({ load }) => load.answered.length), unwritten, dropped, writes, warnings });
  expect(unwritten).toBeGreaterThan(SMALL_BUFFER);
  expect(dropped[0]).toBe(0);
  expect(dropped[1]).toBeGreaterThan(0);
}, 400_000);
