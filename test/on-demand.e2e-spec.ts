import { setTimeout as sleep } from 'node:timers/promises';
import { CatalogEntity } from '@toolway/catalog';
import { DataSource } from 'typeorm';
import { call, fixture, namesOf, startHub, stopHubs } from './support/hub.ts';
import { pidOf, recorded, times, watch } from './support/supervision.ts';
import { SDK_FIXTURE, until } from './support/upstreams.ts';

const configOf = (entry, more = {}) => ({ mcpServers: { s: { ...entry, startOnDemand: true, ...more } } });

/** A hub whose server has been read and has gone to sleep. */
async function asleep(config, ...states) {
  const hub = await startHub({ config });
  const client = await hub.connect();
  await until(async () => (await namesOf(client)).length > 0);
  const server = watch(hub, 's');
  await server.becomes('idle', ...states);
  return { hub, client, server };
}

afterEach(stopHubs);

test('a server is started once to read it, and stays listed and searchable while it sleeps, after a restart too', async () => {
  const { entry, pids, alive } = recorded();
  const first = await asleep(configOf(entry));
  await first.hub.stop();

  const hub = await startHub({ config: configOf(entry), storage: first.hub.storage });
  const options = { authorization: `Bearer ${first.hub.key}` };
  expect(await namesOf(await hub.connect('/mcp', options))).toContain('s-echo');
  const found = JSON.parse(await call(await hub.connect('/mcp/$smart', options), 'search_tools', { query: 'echo' }));
  expect(found.tools[0].name).toBe('s-echo');
  expect(found.metadata.unavailableServers).toBeUndefined();
  expect(JSON.parse(await call(await hub.connect('/mcp/$browse', options), 'list_servers'))).toHaveProperty('s');
  expect([watch(hub, 's').report().state, pids().length, alive()]).toEqual(['idle', 1, []]);
});

test('a list that is stored in several parts comes back whole and in order, and so does a shorter one after it', async () => {
  let storage, options;
  const partCounts = [];
  for (const tools of ['9000', '1']) {
    const { entry, pids } = recorded('--tools', tools);
    const first = await startHub({ config: configOf(entry), storage });
    options ??= { authorization: `Bearer ${first.key}` };
    const client = await first.connect('/mcp', options);
    await until(async () => pids().length > 0 && watch(first, 's').report().state === 'idle');
    const listed = await namesOf(client);
    expect(listed.filter((name) => name.startsWith('s-tool_'))).toHaveLength(Number(tools));
    await first.stop();
    storage = first.storage;

    const hub = await startHub({ config: configOf(entry), storage });
    expect(await namesOf(await hub.connect('/mcp', options))).toEqual(listed);
    expect(pids()).toHaveLength(1);
    partCounts.push(await hub.app.get(DataSource).manager.count(CatalogEntity));
    await hub.stop();
  }
  expect(partCounts[0]).toBeGreaterThan(1);
  expect(partCounts[1]).toBe(1);
});

test('50 first calls wake one process, which sleeps again when they stop and never under one', async () => {
  const { entry, pids, alive } = recorded('--start-delay', '500');
  const { client, server } = await asleep(configOf(entry, { idleTimeoutMs: 300 }));
  const long = call(client, 's-sleep', { ms: 1500 });
  expect([...new Set(await Promise.all(times(50, () => pidOf(client, 's'))))]).toEqual(pids().slice(1));
  expect(await long).toBe('slept 1500');
  await server.becomes('idle');
  expect([pids().length, alive()]).toEqual([2, []]);
});

test('an edit has a sleeping server read again', async () => {
  const { hub, client, server } = await asleep(configOf(fixture()));
  await hub.apply(configOf(fixture('--tools', '1')));
  await until(async () => (await namesOf(client)).includes('s-tool_0'));
  await server.becomes('idle');
});

test('a second instance is woken only when the first is busy', async () => {
  const { client, server } = await asleep(configOf(fixture(), { instances: [{}, {}] }), 'idle');
  for (let count = 0; count < 3; count++) await pidOf(client, 's');
  expect(server.reports().map(({ state }) => state)).toEqual(['ready', 'idle']);
  await Promise.all(times(3, () => call(client, 's-sleep', { ms: 1000 })));
  await server.becomes('ready', 'ready');
});

test('a subscription wakes a server and keeps it awake', async () => {
  const entry = { command: process.execPath, args: [SDK_FIXTURE, '--stdio'] };
  const { client, server } = await asleep(configOf(entry, { idleTimeoutMs: 50 }));
  const [{ uri }] = (await client.listResources()).resources;
  await client.subscribeResource({ uri });
  const { pid } = await server.becomes('ready');
  await sleep(1000);
  expect(server.report()).toMatchObject({ state: 'ready', pid });
  await client.unsubscribeResource({ uri });
  await server.becomes('idle');
});

test('a server that cannot be read says why, and is not shown as asleep', async () => {
  const hub = await startHub({ config: configOf(fixture('--exit-at-start', '2'), { idleTimeoutMs: 50 }) });
  const server = watch(hub, 's');
  await until(() => server.report().failures === 3);
  expect(hub.log.filter(({ state }) => state === 'idle')).toEqual([]);
  await expect(call(await hub.connect(), 's-echo')).rejects.toThrow('is not running');
});
