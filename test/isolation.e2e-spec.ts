import { setTimeout as sleep } from 'node:timers/promises';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { isAlive } from './support/command.ts';
import { bearer, call, namesOf, startHub, stopHubs } from './support/hub.ts';
import { pidOf, recorded, times, watch } from './support/supervision.ts';
import { until } from './support/upstreams.ts';
import { STATELESS } from './support/wire.ts';

const bearerKeys = ['one', 'two'].map((token) => ({ token, accessType: 'all' }));

let hub;

async function run(more = {}, systemConfig = {}, flags = []) {
  const { entry, ...record } = recorded(...flags);
  const define = (edit = {}) =>
    hub.apply({ mcpServers: { s: { ...entry, isolation: 'session', ...more, ...edit } }, bearerKeys, systemConfig });
  await define();
  await hub.ready('s');
  return { ...record, define, server: watch(hub, 's') };
}

const sessions = (count, options?) => Promise.all(times(count, () => hub.connect('/mcp', bearer('one'), options)));

beforeAll(async () => {
  hub = await startHub();
});
afterEach(() => hub.apply({ mcpServers: {} }));
afterAll(stopHubs);

test.each([{}, { isolation: null, perSessionClient: true }])(
  'with %j a session gets its own process at its first call, and it ends with the session',
  async (spelling) => {
    const { pids, server } = await run(spelling);
    const [first, second] = await sessions(2);
    expect(await namesOf(first)).toContain('s-pid');
    expect(pids()).toHaveLength(1);

    const own = await Promise.all([first, second, first, second].map((client) => pidOf(client, 's')));
    expect(own.slice(2)).toEqual(own.slice(0, 2));
    expect(new Set([...own, server.report().pid])).toEqual(new Set(pids()));
    expect(pids()).toHaveLength(3);

    await first.transport.terminateSession();
    await until(() => server.report().isolatedCopies === 1);
    expect(own.slice(0, 2).map(isAlive)).toEqual([false, true]);
  },
);

test('two sessions are asked questions at once, each its own', async () => {
  await run();
  const clients = await sessions(2, { capabilities: { elicitation: {} } });
  const heard = [];
  const answers = clients.map((client, at) => {
    client.setRequestHandler(ElicitRequestSchema, async ({ params }) => {
      heard[at] = params.message;
      await until(() => heard[0] && heard[1]);
      return { action: 'decline' };
    });
    const params = { message: `for ${at}`, requestedSchema: { type: 'object', properties: {} } };
    return call(client, 's-ask', { method: 'elicitation/create', params });
  });
  for (const answer of await Promise.all(answers)) expect(answer).toContain('decline');
  expect(heard).toEqual(['for 0', 'for 1']);
});

test('clients with no session share one copy for each key, until it has been idle', async () => {
  const { server, define } = await run();
  const clients = [
    await hub.connect('/mcp', { ...bearer('one'), ...STATELESS }),
    await hub.connectModern('/mcp', bearer('one')),
    await hub.connectModern('/mcp', bearer('two')),
  ];
  const [stateless, modern, other] = await Promise.all(clients.map((client) => pidOf(client, 's')));
  expect([stateless === modern, stateless === other]).toEqual([true, false]);
  await define({ idleTimeoutMs: 100 });
  await until(() => server.report().isolatedCopies === 0);
  expect([stateless, other].filter(isAlive)).toEqual([]);
});

test('past the cap a session is refused, unless a copy has long been idle', async () => {
  const { define, alive } = await run({ maxIsolated: 2 });
  const clients = await sessions(3);
  const idlest = await pidOf(clients[0], 's');
  await pidOf(clients[1], 's');
  await expect(pidOf(clients[2], 's')).rejects.toThrow("all 2 are taken (the server's maxIsolated)");

  await define({ idleTimeoutMs: 100 });
  await sleep(150);
  await pidOf(clients[2], 's');
  expect(alive()).toHaveLength(3);
  expect(alive()).not.toContain(idlest);
});

test("a copy that crashes is reported and comes back, and no other session's is touched", async () => {
  const { server } = await run();
  const clients = await sessions(2);
  const pids = () => Promise.all(clients.map((client) => pidOf(client, 's')));
  const before = await pids();
  await expect(call(clients[0], 's-crash')).rejects.toThrow('lost before it answered');
  expect((await pids()).map((pid, at) => pid === before[at])).toEqual([false, true]);
  expect(server.report()).toMatchObject({ state: 'ready', lastFailure: { output: 'fixture: crashing' } });
});

test("a copy is started once, since it knows its server's era", async () => {
  const { pids } = await run({}, {}, ['--probe', 'exit']);
  const before = pids().length;
  expect([await pidOf(await hub.connect('/mcp', bearer('one')), 's')]).toEqual(pids().slice(before));
});

test('a session that ends while its copy starts leaves none', async () => {
  const { server, alive } = await run({}, {}, ['--start-delay', '1500']);
  const [client] = await sessions(1);
  const waiting = pidOf(client, 's').catch(() => undefined);
  await until(() => alive().length === 2);
  await client.transport.terminateSession();
  await until(() => server.report().isolatedCopies === 0);
  expect(alive()).toEqual([server.report().pid]);
  await client.close();
  await waiting;
});

test('an edit, the end of isolation and a delete each end the copies', async () => {
  const { define, alive, server } = await run();
  const [client] = await sessions(1);
  const before = await pidOf(client, 's');
  await define({ env: { STAGE: 'edited' } });
  expect(JSON.parse(await call(client, 's-env')).STAGE).toBe('edited');
  await until(() => !isAlive(before));

  await define({ env: { STAGE: 'edited' }, isolation: 'shared' });
  expect(await pidOf(client, 's')).toBe(server.report().pid);
  await until(() => alive().length === 1);

  await define();
  await pidOf(client, 's');
  await hub.apply({ mcpServers: {} });
  await until(() => alive().length === 0);
});

test('a session that is never ended loses its copy when it expires', async () => {
  await run({}, { sessions: { idleTimeoutMs: 1000 } });
  const [client] = await sessions(1);
  const pid = await pidOf(client, 's');
  await client.close();
  await until(() => !isAlive(pid));
});
