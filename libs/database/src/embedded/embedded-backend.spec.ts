import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { prepareBareStorage } from '../../../../test/support/database.ts';
import { describeOnEmbedded, refusalOf, until, useDatabases } from '../../../../test/support/open-databases.ts';
import { clusterIn, ENGINE_VERSION } from './cluster.ts';
import { maintain } from './maintenance.ts';

const support = (name) => new URL(`../../../../test/support/${name}`, import.meta.url);

function startWriter(databases, { dataDir }, ...rest) {
  const preloads = ['source-hooks.mjs', 'report-fsync.mjs'].map((name) => `--import=${support(name)}`);
  // A file never fills up as a pipe does, so each line is whole and in order.
  const outputPath = join(dataDir, 'output');
  const output = openSync(outputPath, 'a');
  const child = spawn(
    process.execPath,
    [...preloads, fileURLToPath(support('database-writer.mjs')), dataDir, ...rest],
    {
      stdio: ['ignore', output, 'inherit'],
    },
  );
  closeSync(output);
  const exited = once(child, 'exit');
  const kill = () => (child.kill('SIGKILL'), exited);
  databases.defer(kill);
  return { pid: child.pid, exited, kill, output: () => readFileSync(outputPath, 'utf8') };
}

describeOnEmbedded('a process that is killed while it writes', () => {
  const databases = useDatabases(afterAll);
  let storage, writer, refusal, reopened;

  beforeAll(async () => {
    storage = await databases.storage();
    writer = startWriter(databases, storage);
    await until(() => writer.output().includes('committed 20\n'));
    refusal = await refusalOf(databases.open(storage));
    await writer.kill();
    reopened = await databases.open(storage);
  });

  test('keeps a second process out while it lives', () => {
    expect(refusal).toBe(
      `The data directory ${storage.dataDir} is in use by another Toolway (process ${writer.pid}). Stop that one, or give this one its own directory with --data-dir.`,
    );
  });

  test('leaves the lock to the next one', async () => {
    expect(await refusalOf(databases.open(storage))).toContain(`(process ${process.pid})`);
    expect(await reopened.isReachable()).toBe(true);
  });

  test('flushed each commit to disk before reporting it', () => {
    expect(writer.output()).toContain('fsync\ncommitted 20\n');
    expect(writer.output()).not.toMatch(/committed \d+\ncommitted/);
  });

  test('loses no commit and leaves no half of one', async () => {
    const reported = writer.output().match(/committed/g).length;
    const rows = await reopened.dataSource.query('SELECT n, count(*)::int FROM pairs GROUP BY n ORDER BY n');
    expect(rows.length).toBeGreaterThanOrEqual(reported);
    expect(rows).toEqual(rows.map((_, index) => ({ n: index + 1, count: 2 })));
  });
});

describeOnEmbedded('the data directory', () => {
  const databases = useDatabases();

  test('opens after a kill during its creation', async () => {
    const storage = await databases.storage(prepareBareStorage());
    await startWriter(databases, storage, 'PG_VERSION').exited;
    expect(existsSync(join(`${clusterIn(storage.dataDir)}.new`, 'PG_VERSION'))).toBe(true);

    const database = await databases.open(storage);
    expect(await database.isReachable()).toBe(true);
    expect(existsSync(`${clusterIn(storage.dataDir)}.new`)).toBe(false);
  }, 180_000);

  test('is refused, and not kept locked, when another engine version wrote it', async () => {
    const storage = await databases.storage();
    const versionFile = join(clusterIn(storage.dataDir), 'PGLITE_VERSION');
    await writeFile(versionFile, '0.3\n');
    for (let attempt = 0; attempt < 2; attempt++) {
      expect(await refusalOf(databases.open(storage))).toContain(
        `written by PGlite 0.3, and this release has PGlite ${ENGINE_VERSION}. Nothing was changed.`,
      );
    }
    expect(await readFile(versionFile, 'utf8')).toBe('0.3\n');
  });

  test('is refused, and not replaced, when it is damaged', async () => {
    const storage = await databases.storage();
    const control = join(clusterIn(storage.dataDir), 'global', 'pg_control');
    await writeFile(control, 'damaged');
    expect(await refusalOf(databases.open(storage))).toMatch(/^Cannot open the embedded database .*pg_control.*backup/);
    expect(await readFile(control, 'utf8')).toBe('damaged');
  });
});

describeOnEmbedded('the one connection', () => {
  const databases = useDatabases(afterAll);
  let database, dataSource;

  beforeAll(async () => {
    database = await databases.open(await databases.storage(), { url: '', urlSource: 'file' });
    dataSource = database.dataSource;
  });

  test('is chosen by an empty address', () => {
    expect(database.kind).toBe('embedded');
  });

  test('rolls back what a dropped session left open', async () => {
    await dataSource.query('CREATE TABLE abandoned (n integer)');
    const client = await dataSource.driver.master.connect();
    await client.query('BEGIN; INSERT INTO abandoned VALUES (1)');
    client.release(true);
    expect(await dataSource.query('SELECT * FROM abandoned')).toEqual([]);
  });

  test('is vacuumed, analysed and checkpointed by maintenance', async () => {
    await dataSource.query('CREATE TABLE churn AS SELECT generate_series(1, 5000) AS n');
    await dataSource.query('DELETE FROM churn WHERE n > 10');
    const measure = async () => {
      const [row] = await dataSource.query(`
        SELECT pg_relation_size(oid)::int AS bytes, reltuples, (pg_control_checkpoint()).checkpoint_lsn
        FROM pg_class WHERE relname = 'churn'`);
      return row;
    };
    const before = await measure();
    await maintain(dataSource);
    const after = await measure();
    expect(after.bytes).toBeLessThan(before.bytes);
    expect(after.reltuples).toBe(10);
    expect(after.checkpoint_lsn).not.toBe(before.checkpoint_lsn);
  });

  test('comes back, with its data, after the engine stops', async () => {
    await dataSource.query('CREATE TABLE kept AS SELECT 1 AS n');
    const client = await dataSource.driver.master.connect();
    // `pg` reports the loss twice, and an error with no listener is fatal.
    const lost = new Promise((resolve) => client.on('error', resolve));
    // A message of an unknown type is fatal to PostgreSQL.
    client.connection.stream.write('?\0\0\0\x04');
    const error = await lost;
    client.release(error);
    expect(error.message).toMatch(/^The embedded database stopped: invalid frontend message/);
    expect(await dataSource.query('SELECT * FROM kept')).toEqual([{ n: 1 }]);
  });
});
