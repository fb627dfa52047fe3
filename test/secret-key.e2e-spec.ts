import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { CallLog } from '@toolway/activity';
import { KeyRotation } from '@toolway/backup';
import { countOthers, Database, keyFileIn, keyIdOf, readKeyFile, Secrets } from '@toolway/database';
import { startApiHub } from './support/api.ts';
import { ACTOR, sealersIn } from './support/backups.ts';
import { startDatabaseProxy } from './support/database-proxy.ts';
import { prepareBareStorage } from './support/database.ts';
import { call, fixture, startHub, stopHubs } from './support/hub.ts';
import { describeOnServer, refusalOf, useDatabases } from './support/open-databases.ts';
import { until } from './support/upstreams.ts';

const config = { mcpServers: { a: { ...fixture(), env: { TOKEN: 'hunter2' } } } };
const databases = useDatabases((release) => afterAll(() => stopHubs().then(release)));

const rotate = (hub, writeBuffers = () => hub.app.get(CallLog).flush()) =>
  hub.app.get(KeyRotation).rotate(ACTOR, writeBuffers);
const sealersOf = (hub) => sealersIn(hub.app.get(Database).dataSource);
const allBy = (keyId, sealers) => Object.fromEntries(Object.keys(sealers).map((table) => [table, [keyId]]));

describe('a key in the data directory', () => {
  let hub, client, first, before;
  const keyInFile = () => readKeyFile(keyFileIn(hub.storage.dataDir));

  beforeAll(async () => {
    hub = await startApiHub({ config, storage: await databases.storage() });
    await hub.ready();
    await hub.admin.patch('settings', { 'calls.storePayloads': true });
    client = await hub.client();
    first = await keyInFile();

    const { dataSource, secrets } = hub.app.get(Database);
    // A table of a later release: many pages, sealed values within other text, and text that only looks sealed.
    await dataSource.query('CREATE TABLE later (n integer, document json, list text[], padding char(900))');
    await dataSource.query(
      `INSERT INTO later SELECT n, json_build_object('token', $1::text), ARRAY[$1], '' FROM generate_series(1, 700) AS n`,
      [secrets.seal('within')],
    );
    await dataSource.query(`INSERT INTO later (n, list) VALUES (0, $1)`, [[`v1.${secrets.keyId}.lookalike`]]);
    await call(client, 'a-echo', { text: 'written' });
    await hub.app.get(CallLog).flush();
    before = await sealersOf(hub);
  });

  test('is rotated under a running hub, and no sealed value is missed', async () => {
    expect(Object.keys(before).sort()).toEqual(['applied_file', 'calls', 'later', 'servers', 'settings']);
    await call(client, 'a-echo', { text: 'buffered' });
    const { keyId, retiredKeyId, files } = await rotate(hub);

    const key = await keyInFile();
    expect([keyId, retiredKeyId, await readKeyFile(files.retired)]).toEqual([keyIdOf(key), keyIdOf(first), first]);
    expect(await sealersOf(hub)).toEqual({ ...allBy(keyId, before), retired_keys: [keyId] });
    const rows = await hub.app.get(Database).dataSource.query('SELECT * FROM later WHERE n IN (0, 700) ORDER BY n');
    expect(rows[0].list).toEqual([`v1.${retiredKeyId}.lookalike`]);
    expect(new Secrets(key).open(rows[1].document.token)).toBe('within');
  });

  test('keeps sessions and payloads, voids the tokens that it had signed, and is audited', async () => {
    expect(JSON.parse(await call(client, 'a-env')).TOKEN).toBe('hunter2');
    expect((await hub.admin.send('GET', 'servers')).status).toBe(401);
    const admin = await hub.signIn('root');
    expect((await admin.items('calls?payloads=true')).at(-1).request).toContain('written');
    expect(await admin.items('audit?action=secret-key.rotate')).toMatchObject([{ before: { keyId: keyIdOf(first) } }]);
  });

  test('opens every value when a rotation is cut off, and the next one finishes it', async () => {
    const cut = () => Promise.reject(new Error('cut off'));
    await expect(rotate(hub, cut)).rejects.toThrow('is in force and opens every value, but not all are sealed');
    expect((await sealersOf(hub)).servers).not.toEqual([keyIdOf(await keyInFile())]);
    await hub.stop();

    const variables = { TOOLWAY_SECRET_KEY: await readFile(keyFileIn(hub.storage.dataDir), 'utf8') };
    hub = await startApiHub({ config, storage: hub.storage, variables, isReplica: true });
    await hub.ready();
    expect(JSON.parse(await call(await hub.client(), 'a-env')).TOKEN).toBe('hunter2');
    const { keyId, retiredKeyId } = await rotate(hub);
    expect(retiredKeyId).toBeUndefined();
    expect(await sealersOf(hub)).toEqual({ ...allBy(keyId, before), retired_keys: [keyId] });
  });
});

describeOnServer('the key of replicas', () => {
  const [old, next] = [randomBytes(32).toString('hex'), randomBytes(32).toString('hex')];
  const both = { TOOLWAY_SECRET_KEY: next, TOOLWAY_PREVIOUS_SECRET_KEY: old };
  let storage;
  const open = (variables) => databases.open(storage, { variables });
  const replica = async () => {
    const { dataDir } = await databases.storage(prepareBareStorage());
    return startApiHub({ config, storage: { ...storage, dataDir }, variables: both, isReplica: true });
  };

  test('is rotated once all have the new one, while they seal', async () => {
    storage = await databases.storage();
    const behind = await open({ TOOLWAY_SECRET_KEY: old });
    const [one, two] = [await replica(), await replica()];
    await expect(rotate(one)).rejects.toThrow('would be unknown to 1 of the other Toolway processes');
    await behind.close();

    await one.admin.patch('settings', { 'calls.storePayloads': true });
    const client = await two.client();
    await two.ready();
    let isRotating = true;
    const keepCalling = async () => {
      for (; isRotating; await sleep(20)) expect(await call(client, 'a-echo', { text: 'hi' })).toBe('hi');
    };
    await Promise.all([keepCalling(), rotate(one).finally(() => (isRotating = false))]);
    await two.app.get(CallLog).flush();
    const keyId = keyIdOf(Buffer.from(next, 'hex'));
    expect(await sealersOf(one)).toEqual(
      allBy(keyId, { applied_file: 0, calls: 0, retired_keys: 0, servers: 0, settings: 0 }),
    );
    await Promise.all([one.stop(), two.stop()]);

    expect(await refusalOf(open({ TOOLWAY_SECRET_KEY: old }))).toContain(`not ${keyId}`);
    expect((await open({ TOOLWAY_SECRET_KEY: next })).secrets.keyId).toBe(keyId);
  });

  test('takes one that lacks the new one, and was cut off meanwhile, out of service', async () => {
    const own = await databases.storage();
    const proxy = await startDatabaseProxy(own.variables.DATABASE_URL);
    const variables = { TOOLWAY_SECRET_KEY: old, DATABASE_URL: proxy.url };
    const behind = await startHub({ storage: own, variables });
    const rotating = await startHub({ storage: own, variables: both, isReplica: true });
    proxy.mode = 'down';
    proxy.cut();
    await until(async () => (await countOthers(rotating.app.get(Database).dataSource.manager)) === 0);
    await rotate(rotating);
    proxy.mode = 'up';

    await until(async () => (await fetch(`${behind.url}/health/ready`)).status === 503);
    const { cause } = behind.log.find(({ msg }) => msg.startsWith('Cannot follow the configuration'));
    expect(cause).toContain(`not ${keyIdOf(Buffer.from(next, 'hex'))}`);
    await behind.stop();
    proxy.close();
  });
});
