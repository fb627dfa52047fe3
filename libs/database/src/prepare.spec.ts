import { existsSync } from 'node:fs';
import { readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { prepareBareStorage, prepareServerStorage, runSql, TEST_DATABASE_URL } from '../../../test/support/database.ts';
import { describeOnServer, refusalOf, useDatabases } from '../../../test/support/open-databases.ts';

const KEY = 'ab'.repeat(32);
const databases = useDatabases();

const migration = (number, sql) =>
  class {
    name = `Step${1_800_000_000_000 + number}`;
    up = (runner) => runner.query(sql);
  };
const createNotes = migration(1, `CREATE TABLE notes AS SELECT 'first' AS text`);

test('the generated key stays with its owner, and only that key opens the database again', async () => {
  const storage = await databases.storage();
  const keyFile = join(storage.dataDir, 'secret.key');
  const first = await databases.open(storage);
  const sealed = first.secrets.seal('hunter2');
  await first.close();
  const key = await readFile(keyFile, 'utf8');
  if (process.platform !== 'win32') expect((await stat(keyFile)).mode & 0o777).toBe(0o600);

  const wrong = await refusalOf(databases.open(storage, { variables: { TOOLWAY_SECRET_KEY: KEY } }));
  expect(wrong).toMatch(/^The secret key in TOOLWAY_SECRET_KEY is not the one .* Set TOOLWAY_SECRET_KEY to the key of/);
  expect(wrong).not.toContain(KEY);

  await rm(keyFile);
  expect(await refusalOf(databases.open(storage))).toContain(`${keyFile} does not exist. Set TOOLWAY_SECRET_KEY`);
  expect(existsSync(keyFile)).toBe(false);

  await writeFile(keyFile, `\uFEFF${key.trim().toUpperCase()}\r\n`);
  expect((await databases.open(storage)).secrets.open(sealed)).toBe('hunter2');
});

test('a database from a newer release is refused before any migration runs', async () => {
  const storage = await databases.storage();
  const newer = await databases.open(storage);
  await newer.dataSource.query(`UPDATE installation SET min_format = min_format + 1, min_release = '99.1.0'`);
  await newer.close();
  const migrations = [migration(1, 'SELECT 1 / 0')];
  expect(await refusalOf(databases.open(storage, { migrations }))).toMatch(/needs Toolway 99\.1\.0 or later.*Upgrade/);
});

test('a migration that fails undoes those before it', async () => {
  const storage = await databases.storage();
  const migrations = [createNotes, migration(2, 'SELECT 1 / 0')];
  expect(await refusalOf(databases.open(storage, { migrations }))).toContain('division by zero. Nothing in it was');
  const { dataSource } = await databases.open(storage);
  expect(await dataSource.query(`SELECT to_regclass('notes') AS notes`)).toEqual([{ notes: null }]);
});

describeOnServer('on a server', () => {
  const startReplicas = async (storage, variables) => {
    const directories = await Promise.all([1, 2, 3, 4].map(() => databases.storage(prepareBareStorage())));
    return Promise.allSettled(
      directories.map(({ dataDir }) =>
        databases.open({ ...storage, dataDir }, { variables, migrations: [createNotes] }),
      ),
    );
  };

  test('replicas that start together on an empty database migrate it once', async () => {
    const started = await startReplicas(await databases.storage(), { TOOLWAY_SECRET_KEY: KEY });
    expect(started.map(({ reason }) => reason)).toEqual([undefined, undefined, undefined, undefined]);
    for (const { value } of started) {
      expect(await value.dataSource.query('SELECT text FROM notes, migrations')).toEqual([{ text: 'first' }]);
    }
  });

  test('of replicas that share no key, one starts and the others are told to share it', async () => {
    const refused = (await startReplicas(await databases.storage(), {})).flatMap(({ reason }) => reason?.message ?? []);
    expect(refused).toEqual(Array(3).fill(expect.stringContaining('All replicas must share that key')));
  });

  test('a release that outdates those that run waits for them to stop', async () => {
    const storage = await databases.storage();
    const { dataSource } = await databases.open(storage);
    await dataSource.query(`
      UPDATE installation SET min_format = min_format - 1;
      CREATE TABLE replicas AS SELECT 'older' AS name, now() + interval '1 hour' AS seen_at`);
    expect(await refusalOf(databases.open(storage))).toContain('could not go on: older. Nothing was changed.');
    await dataSource.query(`UPDATE replicas SET seen_at = now() - interval '1 minute'`);
    expect(await (await databases.open(storage)).isReachable()).toBe(true);
  });

  test('tables of another program are neither read nor changed', async () => {
    const storage = await databases.storage();
    const url = storage.variables.DATABASE_URL;
    await runSql(url, `CREATE TABLE notes AS SELECT 'theirs' AS text; CREATE TABLE migrations (theirs text)`);
    const { dataSource } = await databases.open(storage, { migrations: [createNotes] });
    expect(await dataSource.query('SELECT text FROM notes')).toEqual([{ text: 'first' }]);
    expect(await runSql(url, 'SELECT text FROM public.notes')).toEqual([{ text: 'theirs' }]);
    expect(await runSql(url, 'SELECT * FROM public.migrations')).toEqual([]);
  });

  test('a role that may not create the vector extension is given the SQL to run', async () => {
    const storage = await databases.storage(prepareServerStorage(TEST_DATABASE_URL, 'template0'));
    const url = new URL(storage.variables.DATABASE_URL);
    expect(await refusalOf(databases.open(storage))).toBe(
      `The role ${url.username} is not permitted to create the vector extension. As a superuser, run this in the database ${url.pathname.slice(1)}: CREATE EXTENSION vector;`,
    );
    expect(await runSql(url.href, `SELECT to_regnamespace('toolway') AS ours`)).toEqual([{ ours: null }]);
  });

  test('a server without pgvector is told to install it', async () => {
    const storage = await databases.storage(prepareServerStorage(TEST_DATABASE_URL, 'template0'));
    const url = new URL(storage.variables.DATABASE_URL);
    url.searchParams.set('options', '-c extension_control_path=/nonexistent');
    expect(await refusalOf(databases.open(storage, { url: url.href }))).toMatch(
      /Install pgvector there .*: CREATE EXTENSION vector;$/,
    );
  });

  test('the SQL that is printed for a schema the role may not use mends it', async () => {
    const storage = await databases.storage();
    const url = storage.variables.DATABASE_URL;
    await runSql(url, 'CREATE SCHEMA toolway; REVOKE ALL ON SCHEMA toolway FROM CURRENT_USER');
    const [, sql] = (await refusalOf(databases.open(storage))).split(': ');
    await runSql(url, sql);
    expect(await (await databases.open(storage)).isReachable()).toBe(true);
  });
});
