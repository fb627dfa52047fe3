import { setImmediate as nextTurn } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { CatalogService } from '@toolway/catalog';
import { ChangesService } from '@toolway/changes';
import { Database } from '@toolway/database';
import { Rates } from '@toolway/dispatch';
import { Errands, Replicas } from '@toolway/replicas';
import { CatalogStore } from '../libs/catalog/src/catalog-store.ts';
import { apiAt, stdio } from './support/api.ts';
import { cliOn } from './support/cli.ts';
import { prepareStorage } from './support/database.ts';
import { startEmbeddingService } from './support/embedding-service.ts';
import { bearer, fixture, offering, stopHubs, textOf } from './support/hub.ts';
import { describeOnServer } from './support/open-databases.ts';
import { startReplicas } from './support/replicas.ts';
import { until } from './support/upstreams.ts';
import { message, openSession, openStream, post, toolCall } from './support/wire.ts';

describeOnServer('two replicas that start together on an empty database', () => {
  const TOOLS = Array.from({ length: 300 }, (_, n) => `tool_${n}`);
  let storage, service, options, a, b;

  const newKey = async (name, more = {}) => {
    const { token } = await a.admin.post('keys', { name, grant: { all: true }, ...more });
    await until(async () => (await post(`${b.url}/mcp`, message('ping'), bearer(token))).status !== 401);
    return token;
  };
  const errorOn = async (hub, key) => (await hub.callWith(key, 'shared-echo')).json.error;
  const events = (hub, query) => openStream(`${hub.url}/api/v1/events?${query}`, { headers: bearer(hub.admin.token) });
  const isIndexed = async (hub) => {
    const { state, total } = (await hub.admin.get('status')).index;
    return state === 'ready' && total > TOOLS.length;
  };

  beforeAll(async () => {
    [storage, service] = await Promise.all([prepareStorage(), startEmbeddingService(async (text) => [text.length, 1])]);
    const smartRouting = { openaiApiBaseUrl: service.url, openaiApiKey: 'key', openaiApiEmbeddingModel: 'toy' };
    options = {
      config: { mcpServers: { shared: fixture(), many: offering(...TOOLS) }, systemConfig: { smartRouting } },
      variables: { TOOLWAY_EMBEDDINGS: 'openai' },
    };
    [a, b] = await startReplicas(storage, ['a', 'b'], options);
    await Promise.all([a.ready(), b.ready()]);
  });
  afterAll(async () => {
    await stopHubs();
    await Promise.all([storage.dispose(), service.close()]);
  });

  test('store the file once, and agree on one leader', async () => {
    expect(await a.admin.items('servers')).toHaveLength(2);
    const [{ replicas }, other] = await Promise.all([a, b].map((hub) => hub.admin.get('status')));
    expect(other.replicas).toEqual(replicas);
    expect(replicas.map(({ state, isLeader }) => [state, isLeader])).toEqual([
      ['running', true],
      ['running', false],
    ]);
  });

  test('embed each text once, and once more when told to start over', async () => {
    const countsOfTexts = () =>
      new Set(Object.values(Object.groupBy(service.embedded, String)).map((same) => same.length));
    await until(async () => (await isIndexed(a)) && isIndexed(b));
    expect(countsOfTexts()).toEqual(new Set([1]));
    const { length } = service.embedded;
    await a.admin.post('embeddings/reindex');
    await until(async () => service.embedded.length >= 2 * length && (await isIndexed(a)) && isIndexed(b));
    expect(countsOfTexts()).toEqual(new Set([2]));
  });

  test('share a rate, a quota and the guesses at a password, also with a replica that comes later', async () => {
    await until(() => Date.now() % 86_400_000 < 86_400_000 - 30_000, 35_000);
    const rated = await newKey('rated', { limits: { callsPerMinute: 1 } });
    const counted = await newKey('counted', { limits: { callsPerDay: 2 } });
    for (const key of [rated, counted, counted]) expect(await errorOn(a, key)).toBeUndefined();
    const explained = async (key) => JSON.stringify(await b.admin.get(`access/explain?key=${key}&name=shared-echo`));
    await until(
      async () => (await explained('rated')).includes('a minute') && (await explained('counted')).includes('a day'),
    );
    const guess = async ({ url }) =>
      (await apiAt(url).send('POST', 'auth/login', { username: 'eve', password: 'x' })).status;
    for (let count = 0; count < 5; count++) expect(await guess(a)).toBe(401);
    // Letters keep their order, so this one is answered after those of the guesses.
    await a.admin.get('status');

    const [c] = await startReplicas(storage, ['c'], options);
    for (const hub of [b, c]) {
      expect((await errorOn(hub, rated)).data.limit).toBe('callsPerMinute');
      expect((await errorOn(hub, counted)).data.limit).toBe('callsPerDay');
      expect(await guess(hub)).toBe(429);
    }
    await c.stop();
    await until(async () => (await a.admin.get('status')).replicas.length === 2);
  });

  test("each shows the other's instances and logs, also as they come", async () => {
    const key = await newKey('printer');
    const { status } = await a.admin.get('servers/shared');
    expect(status.instances.map(({ replica }) => replica).sort()).toEqual(['a', 'b']);
    const pid = Number(textOf((await b.callWith(key, 'shared-pid')).json.result));
    expect(await a.admin.items('servers/shared/instances')).toContainEqual(
      expect.objectContaining({ replica: 'b', pid }),
    );

    const stream = await events(a, 'serverLog=shared&hubLog=true');
    await until(() => stream.events.length > 0);
    await a.admin.get('status');
    await b.callWith(key, 'shared-stderr', { text: 'said on b' });
    expect(await stream.find(({ text }) => text === 'said on b')).toMatchObject({ replica: 'b', instance: '0' });
    await stream.find(({ replica, message }) => replica === 'b' && message === 'Called');
    stream.close();

    expect(await a.admin.items('servers/shared/logs?q=said')).toMatchObject([{ replica: 'b' }]);
    expect(await a.admin.items('servers/shared/logs?q=said&replica=a')).toEqual([]);
    const ready = await a.admin.items('logs?q=Embeddings are ready');
    expect(ready.map(({ replica }) => replica).sort()).toEqual(['a', 'b']);
  });

  test('stop and start a server on both, or on the one that is named', async () => {
    const statesAfter = async (order) => {
      const { status } = await a.admin.post(`servers/shared/${order}`);
      return {
        all: status.state,
        ...Object.fromEntries(status.instances.map(({ replica, state }) => [replica, state])),
      };
    };
    const stream = await events(a, '');
    expect(await statesAfter('stop?wait=stopped&replica=b')).toEqual({ all: 'ready', a: 'ready', b: 'stopped' });
    await stream.find(
      ({ name, status }) => name === 'shared' && status.instances.some(({ state }) => state === 'stopped'),
    );
    stream.close();
    expect(await statesAfter('stop?wait=stopped')).toEqual({ all: 'stopped', a: 'stopped', b: 'stopped' });
    expect(await statesAfter('start?wait=ready')).toEqual({ all: 'ready', a: 'ready', b: 'ready' });
    expect((await a.admin.problem('POST', 'servers/shared/stop?replica=z')).detail).toBe('There is no replica "z".');
  });

  test('the command reports on the replica that it names, and refuses an unknown one', async () => {
    const cli = cliOn(storage.dataDir, { TOOLWAY_URL: a.url, TOOLWAY_TOKEN: a.admin.token });
    const { stderr } = await cli.run('servers stop shared --replica b --wait');
    await a.admin.post('servers/shared/start?wait=ready');
    expect(stderr).toContain('The server "shared" is stopped on "b".');
    await cli.fails('logs --replica z', 5, /There is no replica "z". Running: (a, b|b, a)\./);
  });

  test('warn of one that has the same name, and of one that vanishes but not of one that stops', async () => {
    const { dataSource } = a.app.get(Database);
    const { length } = a.log;
    const warningsAfter = async (sql) => {
      await dataSource.query(sql);
      await a.app.get(Replicas).refresh();
      return a.log.slice(length).filter(({ level, msg }) => level === 'warn' && msg.includes('replica'));
    };
    const arrival = (name) => `INSERT INTO replicas VALUES ('00000000', '${name}', '0.1.0', now(), now(), false)`;
    const departure = `DELETE FROM replicas WHERE id = '00000000'`;
    await warningsAfter(arrival('orderly'));
    await warningsAfter(`UPDATE replicas SET is_leaving = true WHERE id = '00000000'`);
    expect(await warningsAfter(departure)).toEqual([]);

    const namesake = { msg: expect.stringContaining('TOOLWAY_REPLICA_NAME') };
    expect(await warningsAfter(arrival('a'))).toMatchObject([namesake]);
    await dataSource.query(departure);
    await until(() => [a, b].every((hub) => !hub.app.get(Replicas).find('00000000')));
    expect(await warningsAfter('SELECT')).toMatchObject([
      namesake,
      { other: 'a', msg: expect.stringContaining('is gone') },
    ]);
  });

  test('a server that is awaited can be called on either at once', async () => {
    const key = await newKey('eager');
    await a.admin.post('servers?wait=ready', { name: 'fresh', ...stdio(offering('tool')) });
    const { status } = await b.admin.get('servers/fresh');
    expect(status).toMatchObject({ counts: { tools: 1 }, instances: [{ state: 'ready' }, { state: 'ready' }] });
    expect((await b.callWith(key, 'fresh-tool')).json.error).toBeUndefined();
  });

  test('one that is still starting follows an order, and is awaited', async () => {
    let proceed;
    const load = jest
      .spyOn(Rates.prototype, 'load')
      .mockImplementation(() => new Promise((resolve) => (proceed = resolve)));
    const starting = startReplicas(storage, ['slow'], options);
    await until(() => proceed);
    load.mockRestore();
    const orders = [
      a.admin.send('POST', 'servers/shared/stop?replica=slow'),
      a.admin.send('POST', 'servers/many/start?replica=slow&wait=ready'),
    ];
    await until(async () =>
      (await a.admin.items('audit?action=server.start')).some(({ targetName }) => targetName === 'many'),
    );
    // Letters keep their order, so these are answered after the orders have come.
    for (let count = 0; count < 2; count++) await a.admin.get('status');
    proceed();
    const [slow] = await starting;
    const answers = await Promise.all(orders);
    const { instances } = (await a.admin.get('servers/shared')).status;
    await slow.stop();
    expect(answers.map(({ status }) => status)).toEqual([200, 200]);
    expect(instances.find(({ replica }) => replica === 'slow').state).toMatch(/^stop/);
  });

  test('store the same offers at once, in whatever order they have read them', async () => {
    const offers = [...a.app.get(CatalogService).current.offers];
    for (let round = 0; round < 5; round++) {
      a.app.get(CatalogStore).save(offers);
      b.app.get(CatalogStore).save(offers.toReversed());
      await Promise.all([a, b].map((hub) => hub.app.get(CatalogStore).flush()));
    }
    expect([...a.log, ...b.log].filter(({ msg }) => msg.startsWith('Cannot store the catalog'))).toEqual([]);
  });

  test('take nobody for dead when a crash of the database has emptied their table', async () => {
    const [ofA, ofB] = [a, b].map((hub) => hub.app.get(Replicas));
    // With no beats, the second has not yet shown up again when the first looks.
    const { refresh } = Replicas.prototype;
    const beats = jest.spyOn(Replicas.prototype, 'refresh').mockResolvedValue();
    await Promise.all([refresh.call(ofA), refresh.call(ofB)]);
    await a.app.get(Database).dataSource.query('TRUNCATE replicas');
    await refresh.call(ofA);
    const names = ofA.others.map(({ name }) => name);
    beats.mockRestore();
    await ofB.refresh();
    await ofA.refresh();
    expect(names).toEqual(['b']);
  });

  test("one whose changes wait for the other's keeps connections for reading", async () => {
    const write = (hub, work) => hub.app.get(ChangesService).write({ kind: 'system', name: 'test' }, work);
    let finish;
    const slow = write(b, () => new Promise((resolve) => (finish = resolve)));
    await until(() => finish);
    const waiting = Array.from({ length: 20 }, () => write(a, async () => undefined));
    await nextTurn();
    const audit = await a.admin.items('audit');
    finish();
    await Promise.all([slow, ...waiting]);
    expect(audit).not.toEqual([]);
  });

  test('one whose connections are all busy still refuses a revoked key, and answers the other', async () => {
    const key = await newKey('busy');
    const { dataSource } = b.app.get(Database);
    const runners = Array.from({ length: dataSource.options.extra.max }, () => dataSource.createQueryRunner());
    await Promise.all(runners.map((runner) => runner.connect()));
    try {
      await a.admin.delete('keys/busy');
      await until(async () => (await b.callWith(key, 'shared-echo')).status === 401);
      expect((await a.admin.get('status')).replicas).toMatchObject([{ state: 'running' }, { state: 'running' }]);
    } finally {
      await Promise.all(runners.map((runner) => runner.release()));
    }
  });

  test('long messages that pile up are refused, and short ones still arrive', async () => {
    b.app.get(Errands).define('tests.measure', (text) => text.length);
    const errand = a.app.get(Errands).define('tests.measure');
    const send = (length) => errand.ask(a.app.get(Replicas).others[0], 'x'.repeat(length));
    // To nobody that is there, so that the test does not wait for it to be read.
    errand.tell('x'.repeat(2 ** 26), [{ id: 'nobody' }]);
    const [long, short] = await Promise.allSettled([send(100_000), send(100)]);
    expect(long.reason.message).toContain('Too much waits');
    expect(short.value).toBe(100);
  });

  test('list a client of both once, and end it on both', async () => {
    const { headers } = await openSession(`${a.url}/mcp`, bearer(await newKey('roamer')));
    const callOn = ({ url }) => post(`${url}/mcp`, toolCall('shared-echo'), headers);
    await Promise.all([a, b].map(callOn));
    const clients = await b.admin.items('clients');
    expect(clients).toMatchObject([{ name: 'wire 1', replicas: ['a', 'b'], calls: 2 }]);
    expect((await b.admin.get('status')).clients).toBe(1);
    await b.admin.delete(`clients/${clients[0].id}`);
    expect((await Promise.all([a, b].map(callOn))).map(({ status }) => status)).toEqual([404, 404]);
  });

  test('one that hears no notification still follows changes, revokes keys and answers the others', async () => {
    const listen = jest.spyOn(Database.prototype, 'listen').mockImplementation(() => undefined);
    const [deaf] = await startReplicas(storage, ['deaf'], options);
    listen.mockRestore();
    const key = await newKey('doomed');
    await until(async () => (await deaf.callWith(key, 'shared-echo')).status === 200);
    const stream = await (await openSession(`${deaf.url}/mcp`, bearer(key))).listen();

    await a.admin.delete('keys/doomed');
    await until(() => stream.isClosed);
    expect((await deaf.callWith(key, 'shared-echo')).status).toBe(401);
    const { status } = await a.admin.post('servers/shared/stop?wait=stopped&replica=deaf');
    expect(status.state).toBe('ready');
    expect((await deaf.admin.get('servers/shared')).status.instances).toContainEqual(
      expect.objectContaining({ replica: 'deaf', state: 'stopped' }),
    );
  });
});
