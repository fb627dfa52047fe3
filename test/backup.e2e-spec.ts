import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { backUp, checkArchive, readArchive } from '@toolway/backup';
import { keyFileIn, keyIdOf, Secrets } from '@toolway/database';
import { Environment } from '@toolway/environment';
import { MIGRATIONS } from '../migrations/index.ts';
import { dumpOf, onDatabase, restoreWith, sealersIn } from './support/backups.ts';
import { prepareEmbeddedStorage, prepareStorage, TEST_DATABASE_URL } from './support/database.ts';
import { describeOnServer, refusalOf, until, useDatabases } from './support/open-databases.ts';

const migration = (number, sql) =>
  class {
    name = `Step${1_900_000_000_000 + number}`;
    up = (runner) => runner.query(sql);
  };

/** Tables that the backup cannot know of, with what makes tables hard to copy. */
const LATER = [
  ...MIGRATIONS,
  migration(
    1,
    `CREATE TABLE "odd ""one""" (
       id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, next bigint REFERENCES "odd ""one""", "select" text,
       document json, bytes bytea, at timestamptz, ratio float8, list text[], point vector,
       length integer GENERATED ALWAYS AS (length("select")) STORED);
     CREATE TABLE accounts (id integer PRIMARY KEY, balance integer NOT NULL);
     CREATE TABLE zero_sum (balance integer NOT NULL);
     INSERT INTO zero_sum VALUES (0)`,
  ),
];

const ROWS = String.raw`
  INSERT INTO "odd ""one""" (next, "select", document, bytes, at, ratio, list, point) VALUES
    (2, E'tab\t, line\n, quote '', slash \\N, 汉字 🙂', '{"b": 9007199254740993,  "a": "\u0000"}', '\x00ff',
      '2026-03-04 05:06:07.123456+08', 0.1::float8 + 0.2::float8, '{"a,b",NULL,""}', '[0.1,-3e-7]'),
    (1, '', 'null', '', 'infinity', 'NaN', '{}', NULL),
    (NULL, 'NULL', NULL, NULL, NULL, NULL, NULL, NULL),
    (NULL, 'deleted', NULL, NULL, NULL, NULL, NULL, NULL);
  DELETE FROM "odd ""one""" WHERE id = 4;
  INSERT INTO accounts SELECT n, 0 FROM generate_series(1, 1200) AS n;
  INSERT INTO replica_claims VALUES ('embedding', 'gone', now())`;

const databases = useDatabases(afterAll);
let source, key, archive, dump;

const takeBackup = (database) => backUp(database, { sharesConnection: database.kind === 'embedded' });
const withoutAudit = (tables) => ({ ...tables, audit_entries: undefined });

beforeAll(async () => {
  source = await databases.open(await databases.storage(), { migrations: LATER });
  key = source.keyring.key;
  await source.dataSource.query(ROWS);
  await source.dataSource.query(`INSERT INTO settings VALUES ('sealed', $1)`, [source.secrets.seal('hunter2')]);
  dump = await dumpOf(source.dataSource);
  archive = await buffer(takeBackup(source));
});

test('a backup is of one instant, and holds up no write while its reader waits', async () => {
  await source.dataSource.query(
    `INSERT INTO missed_searches (at, principal_name, endpoint, query)
     SELECT now(), '', '', (SELECT string_agg(md5(n || '.' || m), '') FROM generate_series(1, 300) AS m)
     FROM generate_series(1, 400) AS n`,
  );
  const transfer = () =>
    source.dataSource.query(
      'UPDATE accounts SET balance = balance + 1 WHERE id = 1200; UPDATE zero_sum SET balance = balance - 1',
    );
  await transfer();
  const balances = {};
  await readArchive(takeBackup(source), async ({ table }, rows) => {
    balances[table] = rows.at(-1).at(-1);
    await transfer();
  });
  expect(balances).toMatchObject({ accounts: '1', zero_sum: '-1' });
});

test('a backup that is abandoned leaves no cursor or lock behind', async () => {
  for await (const chunk of takeBackup(source)) if (chunk.length > 0) break;
  const held = `
    SELECT FROM pg_cursors WHERE is_holdable
    UNION ALL SELECT FROM pg_locks JOIN pg_database ON oid = database
    WHERE datname = current_database() AND relation = 'zero_sum'::regclass`;
  await until(async () => (await source.dataSource.query(held)).length === 0);
});

describe('before any database is opened, a restore refuses', () => {
  const check = (variables, migrations = LATER) =>
    checkArchive(
      { open: () => Readable.from([archive]) },
      new Environment({ dataDir: 'no such folder' }, variables),
      migrations,
    );

  test('a missing or wrong secret key, by its id', async () => {
    const other = randomBytes(32);
    await expect(check({})).rejects.toThrow(`needs the secret key ${keyIdOf(key)}, and here there is none`);
    await expect(check({ TOOLWAY_SECRET_KEY: other.toString('hex') })).rejects.toThrow(`is only ${keyIdOf(other)}.`);
  });

  test('the archive of a newer release', async () => {
    await expect(check({ TOOLWAY_SECRET_KEY: key.toString('hex') }, MIGRATIONS)).rejects.toThrow(
      /of a newer release.*lacks its migration Step1900000000001/,
    );
  });
});

// With a server, the rows go from it to the embedded database, and from there to a server again.
describe('a restore', () => {
  let storage, again;

  beforeAll(async () => {
    storage = await databases.storage(prepareEmbeddedStorage());
  });

  test('gives back every value of every table but those of the replicas, and goes on counting', async () => {
    const work = async (connection, environment) => {
      const restored = await restoreWith(connection, environment, archive, { key });
      expect(restored).toEqual({ keyId: keyIdOf(key), migrations: 0, leftOut: [] });
      const { dataSource } = connection;
      const found = await dumpOf(dataSource);
      expect(withoutAudit(found)).toEqual({ ...withoutAudit(dump), replica_claims: [] });
      expect(found.audit_entries).toEqual([expect.stringContaining('backup.restore')]);
      again = await buffer(backUp(connection));

      const add = (next) => dataSource.query(`INSERT INTO "odd ""one""" (next) VALUES (${next}) RETURNING id`);
      expect(await add(1)).toEqual([{ id: '5' }]);
      await expect(add(99)).rejects.toThrow('foreign key');
    };
    await onDatabase(storage, work, LATER);
    expect(await readFile(keyFileIn(storage.dataDir), 'utf8')).toBe(`${key.toString('hex')}\n`);
  });

  test('changes nothing unasked, or when it fails at its last step', async () => {
    const work = async (connection, environment) => {
      const before = await dumpOf(connection.dataSource);
      await expect(restoreWith(connection, environment, archive)).rejects.toThrow("holds a hub's data already");
      await expect(restoreWith(connection, environment, archive, { mayReplace: true })).rejects.toThrow('by zero');
      expect(await dumpOf(connection.dataSource)).toEqual(before);
    };
    await onDatabase(storage, work, [...LATER, migration(2, 'SELECT 1 / 0')]);
  });

  test('takes an older archive through the later migrations, and puts it under the key that is set', async () => {
    const local = randomBytes(32);
    const target = await databases.storage(prepareStorage());
    target.variables.TOOLWAY_SECRET_KEY = local.toString('hex');
    const migrations = [
      ...LATER,
      migration(2, 'ALTER TABLE zero_sum RENAME balance TO sum; UPDATE zero_sum SET sum = 7'),
    ];
    const work = async (connection, environment) => {
      const restored = await restoreWith(connection, environment, again, { key });
      expect(restored).toMatchObject({ keyId: keyIdOf(local), migrations: 1 });
      const { dataSource } = connection;
      expect((await dumpOf(dataSource))['odd "one"']).toEqual(dump['odd "one"']);
      expect(await dataSource.query('SELECT sum FROM zero_sum')).toEqual([{ sum: 7 }]);
      expect(await sealersIn(dataSource)).toEqual({ settings: [keyIdOf(local)], retired_keys: [keyIdOf(local)] });
      const [{ value }] = await dataSource.query('SELECT value FROM settings');
      expect(new Secrets(local).open(value)).toBe('hunter2');
    };
    await onDatabase(target, work, migrations);
  });

  test('is the way back from a newer release, whose database nothing else touches', async () => {
    const target = TEST_DATABASE_URL ? await databases.storage() : storage;
    const before = await onDatabase(
      target,
      async (connection, environment) => {
        if (target !== storage) await restoreWith(connection, environment, archive, { key });
        await connection.dataSource.query(`
          UPDATE installation SET min_format = min_format + 1, min_release = '99.1.0';
          CREATE TYPE mood AS ENUM ('new'); CREATE TABLE future (id serial, mood mood);
          CREATE VIEW prospect AS SELECT * FROM future`);
        return dumpOf(connection.dataSource);
      },
      LATER,
    );
    expect(await refusalOf(databases.open(target, { migrations: LATER }))).toContain('needs Toolway 99.1.0');
    const work = async (connection, environment) => {
      await expect(buffer(backUp(connection))).rejects.toThrow('needs Toolway 99.1.0');
      expect(await dumpOf(connection.dataSource)).toEqual(before);
      await restoreWith(connection, environment, archive, { mayReplace: true });
      expect(withoutAudit(await dumpOf(connection.dataSource))).toEqual({ ...withoutAudit(dump), replica_claims: [] });
    };
    await onDatabase(target, work, LATER);
  });
});

describeOnServer('on a server, a restore', () => {
  let storage;
  const replace = (bytes = archive) =>
    onDatabase(storage, (...both) => restoreWith(...both, bytes, { key, mayReplace: true }), LATER);
  const run = (sql) => onDatabase(storage, ({ dataSource }) => dataSource.query(sql));

  beforeAll(async () => {
    storage = await databases.storage();
    await replace();
  });

  test('is refused while a hub is connected, or has just been seen', async () => {
    const open = await databases.open(storage, { migrations: LATER });
    await expect(replace()).rejects.toThrow('Another hub or toolway command is connected');
    await open.close();
    await run(`INSERT INTO replicas VALUES ('1', 'cut-off', '1', now(), now() + interval '1 hour', false)`);
    await expect(replace()).rejects.toThrow('Hubs run on this database: cut-off.');
    await run(`UPDATE replicas SET seen_at = now() - interval '7 s'`);
    await replace();
  });

  test("neither drops another's view, nor fails for what another has added to the schema", async () => {
    await run(`CREATE VIEW public.report AS SELECT * FROM calls; CREATE TABLE theirs AS SELECT 1 AS n;
      ALTER TABLE accounts ADD remark text`);
    const withTheirs = await onDatabase(storage, (connection) => buffer(backUp(connection)));
    await expect(replace(withTheirs)).rejects.toThrow('other objects depend on');
    await run('DROP VIEW public.report');
    expect((await replace(withTheirs)).leftOut).toEqual(['accounts.remark', 'theirs']);
  });
});
