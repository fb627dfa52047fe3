import { isAlive } from './support/command.ts';
import { call, fixture, namesOf, startHub, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';

const mcpServers = {
  good: { ...fixture(), env: { GIVEN: '${FROM_HUB}' } },
  hung: fixture('--hang'),
  slow: fixture('--start-delay', '1500'),
  missing: { command: 'uvx', args: ['anything'], env: { PATH: '/nowhere' } },
  quitter: fixture('--exit-at-start', '3'),
  unset: { ...fixture(), env: { TOKEN: '${NOT_SET_ANYWHERE}' } },
};
const config = { mcpServers, systemConfig: { calls: { listWaitMs: 200 } } };

let hub;
let client;

beforeAll(async () => {
  hub = await startHub({ config, variables: { FROM_HUB: 'handed over', JWT_SECRET: 'hub-only', OTHER: 'hub-only' } });
  client = await hub.connect();
});
afterAll(stopHubs);

test('a call to a server that is starting waits for it', async () => {
  expect(await call(client, 'slow-echo', { text: 'worth the wait' })).toBe('worth the wait');
});

test('a hung, missing or failing server holds up no other', async () => {
  await hub.ready('good', 'slow');
  expect(new Set((await namesOf(client)).map((name) => name.split('-')[0]))).toEqual(new Set(['good', 'slow']));
});

test.each([
  ['missing', /uvx.*install/is, 'is not running'],
  ['quitter', /code 3/, 'is not running'],
  ['unset', /NOT_SET_ANYWHERE/, 'lacks a value'],
])('the log says why "%s" does not run, and a call fails at once', async (name, cause, told) => {
  await until(() => hub.log.some((line) => line.server === name && cause.test(line.cause ?? '')));
  await expect(call(client, `${name}-echo`)).rejects.toThrow(told);
});

test("a child gets its own variables and none of the hub's", async () => {
  const text = await call(client, 'good-env');
  expect(JSON.parse(text).GIVEN).toBe('handed over');
  expect(text).not.toContain('hub-only');
});

test('a crash fails the call that it ends, and the server comes back', async () => {
  const before = await call(client, 'good-pid');
  await expect(call(client, 'good-crash')).rejects.toThrow('lost before it answered');
  expect(await call(client, 'good-pid')).not.toBe(before);
});

test('a changed definition restarts that server alone, and a stop ends them all', async () => {
  const pids = () => Promise.all(['good', 'slow'].map(async (name) => Number(await call(client, `${name}-pid`))));
  const [good, slow] = await pids();
  await hub.apply({ ...config, mcpServers: { ...mcpServers, good: fixture() } });
  const after = await pids();
  expect([after[0] === good, after[1] === slow]).toEqual([false, true]);
  await hub.stop();
  expect([good, ...after].filter(isAlive)).toEqual([]);
});
