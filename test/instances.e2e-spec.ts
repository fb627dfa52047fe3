import { CallEntity, CallLog } from '@toolway/activity';
import { DataSource } from 'typeorm';
import { bearer, call, fixture, startHub, stopHubs } from './support/hub.ts';
import { pidOf, recorded, times, watch } from './support/supervision.ts';
import { cleanUp, FIXTURE, SDK_FIXTURE, serve, until } from './support/upstreams.ts';

const stage = (env, more = {}) => ({ id: env, env: { STAGE: env }, tags: { env }, ...more });
const STAGES = [stage('dev'), stage('test'), stage('prod')];

let hub;
let client;
let smart;

async function run(entry, more = {}) {
  await hub.apply({ mcpServers: { s: { ...fixture(), instances: STAGES, ...entry } }, ...more });
  const server = watch(hub, 's');
  await until(() => server.reports().every(({ state }) => state !== 'starting' && state !== 'stopping'));
  await hub.ready('s');
  return server;
}

const stageOf = async (by = client) => JSON.parse(await call(by, 's-env')).STAGE;
const tagged = (tags, by = smart) => call(by, 'call_tool', { toolName: 's-env', requestOptions: { tags } });
const withHeader = (value, path = '/mcp') => hub.connect(path, { ...bearer(hub.key), 'x-mcp-tags': value });

async function inTurn(count, make) {
  const results = [];
  while (results.length < count) results.push(await make());
  return results;
}

beforeAll(async () => {
  hub = await startHub();
  client = await hub.connect();
  smart = await hub.connect('/mcp/$smart');
});
afterEach(async () => {
  await hub.apply({ mcpServers: {}, systemConfig: { servers: { drainTimeoutMs: 0 } } });
  await cleanUp();
});
afterAll(stopHubs);

test("an instance adds to its server's arguments and variables, and its tools are listed once", async () => {
  const instances = [{ args: ['--name', 'own'], env: { B: 'own' } }, { enabled: false }];
  const server = await run({ ...fixture('--tools', '1'), env: { A: 'shared', B: 'shared' }, instances });
  expect(JSON.parse(await call(client, 's-env'))).toMatchObject({ A: 'shared', B: 'own' });
  expect(await call(client, 's-tool_0')).toBe('own:tool_0');
  expect(server.reports()).toMatchObject([
    { id: '0', state: 'ready' },
    { id: '1', state: 'disabled', pid: undefined },
  ]);
});

test('remote instances have their own addresses', async () => {
  const remotes = await Promise.all(['a', 'b'].map((name) => serve(FIXTURE, '--http', '--tools', '1', '--name', name)));
  const entry = { command: null, args: null, url: remotes[0].url, instanceSelectionStrategy: 'round-robin' };
  await run({ ...entry, instances: [{}, { url: remotes[1].url }] });
  expect((await inTurn(2, () => call(client, 's-tool_0'))).sort()).toEqual(['a:tool_0', 'b:tool_0']);
});

test.each([
  [{ instances: [{ id: 'a' }, { id: 'a' }] }, 'instances[1].id is that of another instance'],
  [{ instances: [{ url: 'http://127.0.0.1:9' }] }, 'instances[0].url is only for a server that has a "url"'],
  [{ instanceSelectionStrategy: 'fastest' }, 'must be one of least-busy, round-robin, random, tag-match-unique'],
])('%j is refused with its cause', async (entry, message) => {
  const { problems } = await hub.apply({ mcpServers: { s: { ...fixture(), ...entry } } });
  expect(problems).toEqual([expect.stringContaining(message)]);
});

describe('strategies', () => {
  test('round-robin takes turns, whatever tagged calls come between', async () => {
    await run({ instanceSelectionStrategy: 'round-robin' });
    const seen = await inTurn(6, () => tagged({ env: 'dev' }).then(() => stageOf()));
    expect(new Set(seen.slice(0, 3)).size).toBe(3);
    expect(seen.slice(3)).toEqual(seen.slice(0, 3));
  });

  test('random reaches them all', async () => {
    await run({ instanceSelectionStrategy: 'random' });
    expect(new Set(await Promise.all(times(100, () => stageOf()))).size).toBe(3);
  });

  test('least-busy, the default, passes over the busy', async () => {
    const server = await run({});
    const calls = times(2, () => call(client, 's-sleep', { ms: 30_000 }).catch(() => undefined));
    await until(() => server.reports().filter((one) => one.calls === 1).length === 2);
    const free = server.reports().find((one) => one.calls === 0).id;
    expect(await inTurn(4, stageOf)).toEqual(times(4, () => free));
    server.order('stop', { force: true });
    await Promise.all(calls);
  });

  test('tag-match-unique needs tags that fit exactly one, even when only one runs', async () => {
    const server = await run({ instanceSelectionStrategy: 'tag-match-unique', tags: { team: 'a' } });
    expect(JSON.parse(await tagged({ env: 'test', team: 'a' })).STAGE).toBe('test');
    expect(await tagged({ team: 'a' })).toContain('Several instances of "s" fit');
    for (const instanceId of ['test', 'prod']) server.order('stop', { instanceId });
    await expect(stageOf()).rejects.toThrow('team=a, env=dev; team=a, env=test; team=a, env=prod');
  });

  test('only a healthy instance is chosen', async () => {
    const instances = [stage('broken', { args: ['--exit-at-start', '1'] }), stage('sound')];
    await run({ instances, instanceSelectionStrategy: 'round-robin' });
    expect(await inTurn(4, stageOf)).toEqual(times(4, () => 'sound'));
  });
});

describe('tags', () => {
  test('come from call_tool or a header, and the call log names the instance', async () => {
    await run({});
    expect(JSON.parse(await tagged({ env: 'prod' })).STAGE).toBe('prod');
    expect(await stageOf(await withHeader(' env = te%73t, '))).toBe('test');
    await hub.app.get(CallLog).flush();
    const rows = await hub.app.get(DataSource).manager.find(CallEntity, { order: { id: 'DESC' }, take: 2 });
    expect(rows.map(({ instanceId }) => instanceId)).toEqual(['test', 'prod']);
  });

  test('that no instance has, that contradict each other or that cannot be read run nothing', async () => {
    await run({});
    expect(await tagged({ env: 'moon' })).toContain('has the tags env=moon. Its instances have: env=dev; env=test');
    expect(await tagged({ env: 'prod' }, await withHeader('env=dev', '/mcp/$smart'))).toContain('No instance');
    await expect(stageOf(await withHeader('prod'))).rejects.toThrow('must be like "env=prod, region=eu"');
  });

  test.each(['least-busy', 'round-robin', 'random', 'tag-match-unique'])(
    'of a dead instance never lead elsewhere under %s',
    async (instanceSelectionStrategy) => {
      const { entry, echoes } = recorded();
      const instances = [stage('dev'), stage('prod', { args: ['--exit-at-start', '1'] })];
      await run({ ...entry, instances, instanceSelectionStrategy });
      await expect(call(await withHeader('env=prod'), 's-echo')).rejects.toThrow(
        'with the tags env=prod is not running',
      );
      expect(echoes()).toEqual([]);
    },
  );

  test("that a group fixes hold for its calls, and for its keys' calls on every endpoint", async () => {
    const groups = [{ name: 'devs', servers: [{ name: 's', tags: { env: 'dev' } }] }];
    const bearerKeys = [{ token: 'dev-key', accessType: 'groups', allowedGroups: ['devs'] }];
    await run({ instanceSelectionStrategy: 'round-robin' }, { groups, bearerKeys });
    for (const by of [await hub.connect('/mcp/devs'), await hub.connect('/mcp', bearer('dev-key'))]) {
      expect(await inTurn(3, () => stageOf(by))).toEqual(['dev', 'dev', 'dev']);
    }
    const browsing = await hub.connect('/mcp/$browse', bearer('dev-key'));
    expect(await tagged({ env: 'prod' }, browsing)).toMatch(/No instance .* Its instances have: env=dev\.$/);
    const { instances } = JSON.parse(await call(browsing, 'list_tags', { serverName: 's' }));
    expect(instances).toEqual([{ index: 0, id: 'dev', tags: { env: 'dev' } }]);
  });
});

test('an edit restarts only the instances that it touches, even when their places shift', async () => {
  const unnamed = (...stages) => stages.map((STAGE) => ({ env: { STAGE } }));
  const server = await run({ instances: unnamed('a', 'b', 'c') });
  const before = server.reports().map(({ pid }) => pid);
  await run({ instances: unnamed('b', 'edited') });
  const after = server.reports().map(({ pid }) => pid);
  expect(after[0]).toBe(before[1]);
  expect(before).not.toContain(after[1]);
});

test('maxConcurrency holds for each instance', async () => {
  const server = await run({ maxConcurrency: 1, instances: STAGES.slice(0, 2) });
  const long = call(await withHeader('env=dev'), 's-sleep', { ms: 1500 });
  await until(() => server.report().calls === 1);
  const order = [];
  const queued = pidOf(await withHeader('env=dev'), 's');
  const other = pidOf(await withHeader('env=test'), 's');
  await Promise.all(Object.entries({ long, queued, other }).map(([name, one]) => one.then(() => order.push(name))));
  expect(order.indexOf('long')).toBeLessThan(order.indexOf('queued'));
  expect(await other).toBe(server.reports()[1].pid);
});

test('a call that waits its turn does not run if its tool is disabled meanwhile', async () => {
  const { entry, echoes } = recorded();
  const limited = { ...entry, maxConcurrency: 1, instances: [] };
  const server = await run(limited);
  const controller = new AbortController();
  const long = client
    .callTool({ name: 's-sleep', arguments: { ms: 30_000 } }, undefined, { signal: controller.signal })
    .catch(() => {});
  await until(() => server.report().calls === 1);
  const refused = expect(call(client, 's-echo')).rejects.toThrow('was withdrawn while the call waited');
  await until(() => server.report().calls === 2);
  await run({ ...limited, tools: { echo: false } });
  controller.abort();
  await Promise.all([long, refused]);
  expect(echoes()).toEqual([]);
});

describe.each(['legacy', 'modern'])('on a %s server', (protocol) => {
  const entry = { args: [SDK_FIXTURE, '--stdio'], protocol, instances: [{}, {}] };
  const ASKING = {
    legacy: ['s-test_elicitation', { message: 'Who?' }],
    modern: ['s-test_input_required_result_request_state', {}],
  };

  async function asked(answer) {
    const modern = await hub.connectModern('/mcp', bearer(hub.key), { capabilities: { elicitation: {} } });
    modern.setRequestHandler('elicitation/create', async () => {
      await answer();
      return { action: 'accept', content: { ok: true, username: 'a', email: 'b' } };
    });
    return call(modern, ...ASKING[protocol]);
  }

  test("a modern client's retry returns to the instance that asked", async () => {
    await run({ ...entry, instanceSelectionStrategy: 'round-robin' });
    await asked(() => undefined);
    await hub.app.get(CallLog).flush();
    const rows = await hub.app.get(DataSource).manager.find(CallEntity, { order: { id: 'DESC' }, take: 2 });
    expect(rows).toMatchObject([{ outcome: 'ok', instanceId: rows[1].instanceId }, { outcome: 'input_required' }]);
  });

  if (protocol === 'modern') return;
  test('a call that waits for its answer is finished on the instance that is being drained', async () => {
    const server = await run(entry);
    expect(await asked(() => server.order('restart'))).toContain('accept');
  });
});
