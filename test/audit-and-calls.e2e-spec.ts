import { GRANT_ALL, principalOf } from '@toolway/access';
import { CallLog, CallTotals, MissedSearches, Retention } from '@toolway/activity';
import { AuditEntryEntity } from '@toolway/changes';
import { parse } from 'csv-parse/sync';
import { DataSource } from 'typeorm';
import { namesIn, startApiHub } from './support/api.ts';
import { fixture, stopHubs } from './support/hub.ts';

const HOUR_MS = 3_600_000;
/** Two days ago, at midnight. */
const START = (Math.floor(Date.now() / (24 * HOUR_MS)) - 2) * 24 * HOUR_MS;
const PERIOD = `from=${new Date(START).toISOString()}&to=${new Date(START + 3 * HOUR_MS).toISOString()}`;
const SERVERS = ['x', 'y'].map((name, at) => ({ name, id: `00000000-0000-4000-8000-00000000000${at}` }));

const principal = (name, username?) =>
  principalOf({
    kind: 'key',
    id: `id-${name}`,
    name,
    user: username && { id: username, username },
    grants: [GRANT_ALL],
  });
const PRINCIPALS = [principal('ci'), principal('laptop', 'ann')];

/** 1,500 calls in the first and the third hour. Ten begin in each millisecond that has any, and every tenth fails. */
const CALLS = Array.from({ length: 1500 }, (_, n) => ({
  at: START + (n < 1000 ? 0 : 2 * HOUR_MS) + Math.floor(n / 10) * 1000,
  durationMs: n + 1,
  outcome: n % 10 === 0 ? 'timeout' : 'ok',
  principal: PRINCIPALS[n % 2],
  endpoint: '',
  server: SERVERS[n % 3 === 0 ? 1 : 0],
  instanceId: '0',
  kind: 'tool',
  name: `tool${n % 5}`,
}));

let hub;
let admin;
let key;

async function record(calls) {
  for (const call of calls) hub.app.get(CallLog).record({ ...call });
  await hub.app.get(CallLog).flush();
  await hub.app.get(CallTotals).flush();
}

async function allOf(path) {
  const items = [];
  for (let page = { nextCursor: '' }; page.nextCursor !== null; items.push(...page.items)) {
    page = await admin.get(`${path}&cursor=${page.nextCursor}`);
  }
  return items;
}

beforeAll(async () => {
  hub = await startApiHub({ config: { mcpServers: { a: fixture() } }, users: ['eye'] });
  ({ admin } = hub);
  key = (await admin.post('keys', { name: 'real', grant: { all: true } })).token;
  await admin.patch('users/eye', { role: 'auditor' });
  await hub.ready();
  // In two parts, so that the second is added to totals that are stored.
  for (const part of [0, 1]) await record(CALLS.filter((_, n) => (n < 700 ? 0 : 1) === part));
});
afterAll(stopHubs);

describe('the call log', () => {
  test('is paged with no row lost or repeated, in either order', async () => {
    const [newest, oldest] = [
      await allOf(`calls?${PERIOD}&limit=333`),
      await allOf(`calls?${PERIOD}&limit=777&sort=at`),
    ];
    expect(new Set(newest.map(({ durationMs }) => durationMs)).size).toBe(1500);
    expect(newest).toEqual(oldest.toReversed());
    expect(oldest.map(({ at }) => Date.parse(at))).toEqual(CALLS.map(({ at }) => at));
  });

  test.each([
    ['user=ann', ({ principal }) => principal.user],
    ['key=ci', ({ principal }) => principal.name === 'ci'],
    ['key=id-laptop&tool=tool1', ({ principal, name }) => principal.name === 'laptop' && name === 'tool1'],
    [`server=${SERVERS[1].id}`, ({ server }) => server.name === 'y'],
    ['server=x&outcome=failed', ({ server, outcome }) => server.name === 'x' && outcome !== 'ok'],
    ['q=TOOL4&outcome=ok', ({ name }) => name === 'tool4'],
    ["q=%25'", () => false],
  ])('is filtered by %s', async (filter, isWanted) => {
    expect(await admin.items(`calls?${PERIOD}&limit=1000&${filter}`)).toHaveLength(CALLS.filter(isWanted).length);
  });

  test('keeps payloads only while an admin wants them, and shows them to admins alone', async () => {
    await hub.callWith(key, 'a-echo', { text: 'unkept' });
    await admin.patch('settings', { 'calls.storePayloads': true });
    await hub.callWith(key, 'a-echo', { text: 'kept' });
    await hub.callWith(key, 'a-blob', { bytes: 100_000 });
    const [blob, kept, unkept] = await admin.items('calls?key=real&payloads=true');
    expect([unkept.request, unkept.response, blob.response.length]).toEqual([null, null, 64_000]);
    expect([JSON.parse(kept.request).arguments.text, JSON.parse(kept.response).content[0].text]).toEqual([
      'kept',
      'kept',
    ]);

    const auditor = await hub.signIn('eye');
    for (const path of ['calls?key=real', 'calls/export?key=real']) {
      expect((await auditor.send('GET', path)).text).toMatch(/^(?!.*kept).*echo/s);
      expect((await auditor.problem('GET', `${path}&payloads=true`)).code).toBe('forbidden');
    }
  });

  test("has the code of a failed call's error, and not its message", async () => {
    const { id, token } = await admin.post('keys', { name: 'failing', grant: { all: true } });
    const fail = (code) => hub.callWith(token, 'a-reply', { error: `{"code":${code},"message":"private"}` });
    await fail(4711);
    await fail(2 ** 40);
    await hub.callWith(token, 'absent', {});
    await hub.callWith(token, 'a-echo', { text: '' });
    const calls = await admin.items(`calls?key=${id}&sort=at`);
    expect(calls.map(({ outcome, errorCode }) => [outcome, errorCode])).toEqual([
      ['error', 4711],
      ['error', null],
      ['refused', -32602],
      ['ok', null],
    ]);
    expect(JSON.stringify(calls)).not.toContain('private');
  });

  test('is not held up by a name that PostgreSQL cannot store', async () => {
    const at = START - 2 * HOUR_MS;
    await record([{ ...CALLS[0], at, name: 'odd', principal: { ...principal('a\0b\ud800'), kind: 'client' } }]);
    expect(await admin.items('calls?tool=odd')).toMatchObject([{ principalName: 'a\ufffdb\ufffd' }]);
  });

  test('has the searches that found nothing', async () => {
    for (const query of ['echo', 'qqq\0zzz']) await hub.callWith(key, 'search_tools', { query }, '/$smart');
    expect(await admin.items('missed-searches')).toMatchObject([
      { query: 'qqq\ufffdzzz', principalName: 'real', endpoint: '$smart' },
    ]);
    hub.app.get(MissedSearches).record(principal('a\0b'), '', 'odd');
    expect(await admin.items('missed-searches?q=odd')).toMatchObject([{ principalName: 'a\ufffdb' }]);
  });
});

describe('statistics', () => {
  const near = (figure, truth) => expect(Math.abs(figure / truth - 1)).toBeLessThan(0.1);

  test('give counts, error rates and percentiles for each step, with or without calls', async () => {
    const { total, series } = await admin.get(`statistics?${PERIOD}`);
    expect(series.map(({ calls, errors }) => [calls, errors])).toEqual([
      [1000, 100],
      [0, 0],
      [500, 50],
    ]);
    expect(total).toMatchObject({ calls: 1500, errorRate: 0.1, meanMs: 751 });
    expect(series[1]).toMatchObject({ at: new Date(START + HOUR_MS).toISOString(), errorRate: 0, p50Ms: null });
    for (const share of [50, 95, 99]) near(total[`p${share}Ms`], 15 * share);
    near(series[2].p50Ms, 1250);
  });

  test('go by minute, day and server', async () => {
    const { series } = await admin.get(`statistics?${PERIOD}&step=minute`);
    expect([series.length, series[0].calls, series[1].calls]).toEqual([180, 600, 400]);
    expect((await admin.get(`statistics?${PERIOD}&step=day&server=y`)).series).toMatchObject([{ calls: 500 }]);
    expect((await admin.problem('GET', 'statistics?step=minute&from=2020-01-01T00:00:00Z')).errors[0].field).toBe(
      'step',
    );
  });

  test('leave refusals out of the latency', async () => {
    const call = { ...CALLS[1], at: START + 5 * HOUR_MS, durationMs: 500 };
    await record([call, { ...call, durationMs: 0, outcome: 'limited', instanceId: undefined }]);
    const period = `from=${new Date(call.at).toISOString()}&to=${new Date(call.at + 1).toISOString()}`;
    expect((await admin.get(`statistics?${period}`)).total).toMatchObject({ calls: 2, meanMs: 500 });
    expect(await admin.items(`statistics/busiest?${period}`)).toMatchObject([{ meanMs: 500 }]);
  });

  test('name the busiest, and count a call that has only just ended', async () => {
    expect(await admin.items(`statistics/busiest?${PERIOD}&by=server`)).toMatchObject([
      { name: 'x', calls: 1000 },
      { name: 'y', calls: 500 },
    ]);
    expect(await admin.items(`statistics/busiest?${PERIOD}&sort=-errors&limit=1`)).toMatchObject([
      { name: 'x/tool0', errorRate: 0.5 },
    ]);
    expect(namesIn(await admin.items(`statistics/busiest?${PERIOD}&by=user`))).toEqual(['ann']);
    await hub.callWith(key, 'a-pid');
    expect(await admin.items('statistics/busiest?q=pid')).toMatchObject([{ name: 'a/pid', calls: 1 }]);
  });
});

describe('an export', () => {
  test('holds every row of its filter, as CSV or JSON lines', async () => {
    const listed = await allOf(`calls?${PERIOD}&limit=1000`);
    const { text, headers } = await admin.send('GET', `calls/export?${PERIOD}`);
    expect(headers['content-disposition']).toBe('attachment; filename="calls.csv"');
    expect(parse(text, { bom: true, columns: true }).map(({ id }) => id)).toEqual(listed.map(({ id }) => id));
    const lines = (await admin.send('GET', `calls/export?${PERIOD}&format=jsonl`)).text.trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line))).toEqual(listed);
  });

  test('has the calls of one millisecond in the order in which they ended', async () => {
    const calls = CALLS.slice(0, 60).map((call, n) => ({ ...call, at: START - HOUR_MS, name: `same${n}` }));
    await record(calls);
    const { text } = await admin.send('GET', 'calls/export?q=same&sort=at');
    expect(namesIn(parse(text, { bom: true, columns: true }))).toEqual(namesIn(calls));
  });

  test('is safe in a spreadsheet', async () => {
    const names = ['=1+1', '+1', '-1', '@SUM(A1)', '\t=1', '\r=1', 'a,"b"\n=1', '天气'];
    for (const name of names) await hub.callWith(key, name);
    const { text } = await admin.send('GET', 'calls/export?key=real&outcome=refused&sort=at');
    expect(text.startsWith('\ufeff')).toBe(true);
    const cells = parse(text, { bom: true, columns: true }).map(({ name }) => name);
    expect(cells).toEqual([...names.slice(0, 6).map((name) => `'${name}`), ...names.slice(6)]);
  });

  test('of the audit has who changed what from where, and is itself audited', async () => {
    const { text } = await admin.send('GET', 'audit/export?target=eye&actor=root');
    const [row] = parse(text, { bom: true, columns: true });
    expect(row).toMatchObject({ action: 'user.update', actorKind: 'user', source: '127.0.0.1' });
    expect([JSON.parse(row.before).role, JSON.parse(row.after).role]).toEqual(['member', 'auditor']);
    expect(await admin.items('audit?action=audit')).toMatchObject([
      { action: 'audit.export', after: { target: 'eye' } },
    ]);
  });
});

test('retention deletes old calls, totals and audit entries, each by its own setting', async () => {
  const { manager } = hub.app.get(DataSource);
  const age = (targetName, days) =>
    manager.update(AuditEntryEntity, { targetName }, { at: new Date(Date.now() - days * 24 * HOUR_MS) });
  await Promise.all([age('real', 11), age('eye', 9)]);
  await admin.patch('settings', { 'calls.retentionDays': 1, 'audit.retentionDays': 10 });
  await hub.app.get(Retention).sweep();
  expect(await admin.items('audit?target=real')).toEqual([]);
  expect(await admin.items(`calls?${PERIOD}`)).toEqual([]);
  expect((await admin.get(`statistics?${PERIOD}`)).total.calls).toBe(0);
  expect(await admin.items('calls?key=real')).not.toEqual([]);
  expect(await admin.items('audit?target=eye')).not.toEqual([]);
});
