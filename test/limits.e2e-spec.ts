import { Quotas } from '@toolway/dispatch';
import { startApiHub } from './support/api.ts';
import { bearer, countsOf, fixture, offering, stopHubs } from './support/hub.ts';
import { describeOnServer } from './support/open-databases.ts';
import { until } from './support/upstreams.ts';

const burst = { name: 'burst', token: 'burst-key', accessType: 'all', limits: { callsPerMinute: 3 } };
const config = { mcpServers: { a: fixture(), b: offering('tool') }, bearerKeys: [burst] };
let hub;

const newKey = async (name, more) => (await hub.admin.post('keys', { name, grant: { all: true }, ...more })).token;
const errorOf = async (key, name = 'b-tool', args = {}, path = '', on = hub) =>
  (await on.callWith(key, name, args, path)).json.error;

/** A quota that began just before midnight would start again in the middle of a test. */
const awayFromMidnight = () => until(() => Date.now() % 86_400_000 < 86_400_000 - 50_000, 55_000);

beforeAll(async () => {
  hub = await startApiHub({ config, users: ['ann'] });
  await hub.ready();
});
beforeEach(awayFromMidnight);
afterAll(stopHubs);

test("a key's rate holds for a burst, on every route, and says when to retry", async () => {
  const key = burst.token;
  const errors = await Promise.all(Array.from({ length: 10 }, () => errorOf(key, 'a-echo')));
  expect(errors.filter((error) => !error)).toHaveLength(3);
  const error = await errorOf(key, 'call_tool', { toolName: 'a-echo' }, '/$smart');
  expect(error).toMatchObject({ code: -31005, data: { scope: 'key', limit: 'callsPerMinute' } });
  expect(error.message).toMatch(/The key "burst" is at its limit of 3 calls a minute. Try again in \d+ s/);
  expect(error.data.retryAfterMs).toBeLessThanOrEqual(20_000);

  const free = await hub.connect('/mcp', bearer(await newKey('free')));
  expect((await countsOf(free, 'a')).calls.echo).toBe(3);
  expect(await hub.admin.items('calls?key=burst&outcome=limited')).toHaveLength(8);
});

test('a call is let in once the time that it was told has passed', async () => {
  const key = await newKey('patient', { limits: { callsPerMinute: 30 } });
  let error;
  await until(async () => (error = await errorOf(key)));
  const retryAt = Date.now() + error.data.retryAfterMs;
  await until(() => Date.now() > retryAt + 1);
  expect(await errorOf(key)).toBeUndefined();
});

test("a user's quota is shared by their keys and the REST API, and a refused call uses up nothing", async () => {
  await hub.admin.patch('users/ann', { limits: { callsPerDay: 3 }, grant: { all: true } });
  const tight = await newKey('tight', { owner: 'ann', limits: { callsPerDay: 1 } });
  const loose = await newKey('loose', { owner: 'ann' });
  const ann = await hub.signIn('ann');
  const scopes = [];
  for (const key of [tight, tight, tight, loose]) scopes.push((await errorOf(key))?.data.scope);
  expect(scopes).toEqual([undefined, 'key', 'key', undefined]);
  await ann.post('catalog/call-tool', { name: 'b-tool' });

  const { data } = await errorOf(loose);
  expect(data).toMatchObject({ scope: 'user', limit: 'callsPerDay' });
  const { status, headers } = await ann.send('POST', 'catalog/call-tool', { name: 'b-tool' });
  expect(status).toBe(429);
  expect(Number(headers['retry-after'])).toBeLessThanOrEqual(Math.ceil(data.retryAfterMs / 1000));
});

test("a server's quota holds for all callers, spares other servers, and outlasts a restart", async () => {
  await hub.admin.patch('servers/b', { limits: { callsPerDay: 2 } });
  const [one, other] = [await newKey('one'), await newKey('other')];
  expect([await errorOf(one), await errorOf(other)]).toEqual([undefined, undefined]);
  await hub.stop();
  hub = await startApiHub({ config, users: ['ann'], storage: hub.storage });
  expect((await errorOf(other)).data.scope).toBe('server');
  expect(await errorOf(other, 'a-echo')).toBeUndefined();
  await hub.admin.patch('servers/b', { limits: null });
  expect(await errorOf(other)).toBeUndefined();
});

describeOnServer('on two replicas', () => {
  test('a quota counts the calls of both', async () => {
    const key = await newKey('shared', { limits: { callsPerDay: 3 } });
    const second = await startApiHub({ config, users: ['ann'], storage: hub.storage });
    for (const replica of [hub, hub, second]) {
      expect(await errorOf(key, 'b-tool', {}, '', replica)).toBeUndefined();
      await replica.app.get(Quotas).flush();
    }
    expect((await errorOf(key, 'b-tool', {}, '', second)).data.limit).toBe('callsPerDay');
  });
});
