import { SCHEMA } from '@toolway/database';
import type { EntityManager } from 'typeorm';
import type { Heading, Row } from '../archive/format.ts';
import { readArchive, type Contents } from '../archive/read-archive.ts';
import { OperationError } from '../errors.ts';
import { lastingTables, qualified, quoted, type Table } from '../tables.ts';

const FOREIGN_KEYS = `
  SELECT conrelid::regclass::text AS owner, conname AS name, pg_get_constraintdef(oid) AS definition
  FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND connamespace = '${SCHEMA}'::regnamespace`;

const SET_SEQUENCES = `
  SELECT setval(pg_class.oid, value::bigint) FROM json_each_text($1) JOIN pg_class ON relname = key
  WHERE relkind = 'S' AND relnamespace = '${SCHEMA}'::regnamespace`;

/** Rows may then come in any order. The keys check them all when they are put back. */
async function withoutForeignKeys(manager: EntityManager, work: () => Promise<void>): Promise<void> {
  const keys = await manager.query<{ owner: string; name: string; definition: string }[]>(FOREIGN_KEYS);
  for (const { owner, name } of keys) await manager.query(`ALTER TABLE ${owner} DROP CONSTRAINT ${quoted(name)}`);
  await work();
  for (const { owner, name, definition } of keys) {
    await manager.query(`ALTER TABLE ${owner} ADD CONSTRAINT ${quoted(name)} ${definition}`);
  }
}

/** Names and types in the SQL are the database's own; the archive gives only values. */
async function insert(manager: EntityManager, table: Table, heading: Heading, rows: readonly Row[]): Promise<void> {
  const columns = table.columns.filter(({ name }) => heading.columns.includes(name));
  const names = columns.map(({ name }) => quoted(name)).join();
  await manager.query(
    `INSERT INTO ${qualified(table.name)} (${names}) OVERRIDING SYSTEM VALUE
     SELECT ${columns.map(({ name, type }) => `${quoted(name)}::${type}`).join()}
     FROM unnest(${columns.map((_, index) => `$${index + 1}::text[]`).join()}) AS given (${names})`,
    columns.map(({ name }) => heading.columns.indexOf(name)).map((at) => rows.map((row) => row[at])),
  );
}

/**
 * Fills the tables that the archive's migrations have just made. Resolves with the tables and columns that it has left
 * out: those that somebody else had added to the schema, and that no migration makes.
 */
export async function loadRows(
  manager: EntityManager,
  source: AsyncIterable<Buffer>,
  checked: Contents,
): Promise<string[]> {
  const tables = await lastingTables(manager);
  const leftOut = new Set<string>();
  await withoutForeignKeys(manager, async () => {
    await manager.query(`TRUNCATE ${tables.map(({ name }) => qualified(name)).join()}`);
    const { sha256 } = await readArchive(source, async (heading, rows) => {
      const table = tables.find(({ name }) => name === heading.table);
      if (!table) return void leftOut.add(heading.table);
      const unknown = heading.columns.filter((column) => !table.columns.some(({ name }) => name === column));
      for (const column of unknown) leftOut.add(`${table.name}.${column}`);
      await insert(manager, table, heading, rows);
    });
    if (sha256 !== checked.sha256) throw new OperationError('The archive was replaced while it was being read.');
  });
  await manager.query(SET_SEQUENCES, [JSON.stringify(checked.header.sequences)]);
  await manager.query(`ANALYZE ${tables.map(({ name }) => qualified(name)).join()}`);
  return [...leftOut];
}
