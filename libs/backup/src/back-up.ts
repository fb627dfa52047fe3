import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import { readInstallation, SCHEMA, type Connection } from '@toolway/database';
import { VERSION } from '@toolway/environment';
import type { ClientBase } from 'pg';
import type { DataSource, QueryRunner } from 'typeorm';
import { ARCHIVE_VERSION, MAGIC, type Header, type Row } from './archive/format.ts';
import { writeArchive, type Entry } from './archive/write-archive.ts';
import { OperationError } from './errors.ts';
import { lastingTables, qualified, quoted, sequenceValues } from './tables.ts';

const BATCH_LENGTH = 2 ** 20;
const MAX_BATCH_ROWS = 500;
const AS_TEXT = { getTypeParser: () => (text: string) => text };
/** Whatever the server's defaults are, any PostgreSQL reads these forms back as the same values. */
const PORTABLE_OUTPUT = `
  SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3`;

export type Source = Pick<Connection, 'dataSource' | 'description'>;

export interface BackUpOptions {
  /**
   * For a hub's embedded database, whose one connection must not wait for whoever reads the archive. The cursors then
   * keep a copy of the rows in temporary files, and other queries take turns with them.
   */
  readonly sharesConnection?: boolean;
}

export const nothingIn = (description: string): OperationError =>
  new OperationError(
    `No hub has run on this database (${description}). Give the --data-dir, --config or DATABASE_URL that the hub has.`,
  );

/** Begins the transaction whose snapshot the archive holds. */
async function begin(runner: QueryRunner, source: string): Promise<Header> {
  const { manager } = runner;
  const names = (await lastingTables(manager)).map(({ name }) => qualified(name));
  await runner.startTransaction('REPEATABLE READ');
  await runner.query(PORTABLE_OUTPUT);
  // Before the first query takes the snapshot: a table that a migration rewrote after it would seem empty.
  if (names.length > 0) await runner.query(`LOCK TABLE ${names.join()} IN ACCESS SHARE MODE`);
  const installation = await readInstallation(manager);
  if (!installation) throw nothingIn(source);
  const migrations = await manager.query<{ name: string }[]>(`SELECT name FROM ${SCHEMA}.migrations ORDER BY id`);
  return {
    format: MAGIC,
    version: ARCHIVE_VERSION,
    release: VERSION,
    createdAt: new Date().toISOString(),
    source,
    keyCheck: installation.key_check,
    migrations: migrations.map(({ name }) => name),
    sequences: await sequenceValues(manager),
  };
}

/** In the snapshot's transaction while that lasts, and after it on a connection that is taken for this alone. */
async function send(dataSource: DataSource, snapshot: QueryRunner, text: string): Promise<Row[]> {
  const runner = snapshot.isTransactionActive ? snapshot : dataSource.createQueryRunner();
  try {
    const client = (await runner.connect()) as ClientBase;
    return (await client.query<Row>({ text, rowMode: 'array', types: AS_TEXT })).rows;
  } finally {
    if (runner !== snapshot) await runner.release();
  }
}

/** A row may have a few bytes or megabytes, so each batch is sized by the one before it. */
async function* batchesOf(fetchRows: (count: number) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let count = 1, rows; (rows = await fetchRows(count)).length > 0;) {
    const length = rows.flat().reduce((sum, value) => sum + (value?.length ?? 0), 1);
    count = Math.min(Math.ceil((count * BATCH_LENGTH) / length), count * 4, MAX_BATCH_ROWS);
    yield rows;
  }
}

async function* entriesOf(source: Source, { sharesConnection }: BackUpOptions): AsyncGenerator<Entry[]> {
  const { dataSource, description } = source;
  const runner = dataSource.createQueryRunner();
  const prefix = `backup_${randomBytes(4).toString('hex')}`;
  let held: string[] = [];
  try {
    const header = await begin(runner, description);
    const cursors = (await lastingTables(runner.manager)).map(({ name, columns }, index) => ({
      cursor: `${prefix}_${index}`,
      heading: { table: name, columns: columns.map((column) => column.name) },
    }));
    for (const { cursor, heading } of cursors) {
      const query = `SELECT ${heading.columns.map(quoted).join()} FROM ONLY ${qualified(heading.table)}`;
      await runner.query(`DECLARE ${cursor} NO SCROLL CURSOR ${sharesConnection ? 'WITH HOLD' : ''} FOR ${query}`);
    }
    if (sharesConnection) {
      await runner.commitTransaction();
      await runner.release();
      held = cursors.map(({ cursor }) => cursor);
    }

    yield [header];
    for (const { cursor, heading } of cursors) {
      yield [heading];
      yield* batchesOf((count) => send(dataSource, runner, `FETCH ${count} FROM ${cursor}`));
    }
  } finally {
    // These fail only with the connection, which takes the transaction and the cursors with it.
    if (runner.isTransactionActive) await runner.rollbackTransaction().catch(() => undefined);
    await runner.release();
    if (held.length > 0) await dataSource.query(held.map((one) => `CLOSE ${one}`).join(';')).catch(() => undefined);
  }
}

/** The archive of one instant of the database. It writes to no table, and needs no secret key. */
export const backUp = (source: Source, options: BackUpOptions = {}): Readable =>
  writeArchive(entriesOf(source, options));
