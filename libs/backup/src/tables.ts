import { SCHEMA } from '@toolway/database';
import pg from 'pg';
import type { EntityManager } from 'typeorm';

interface Column {
  readonly name: string;
  /** As SQL writes it. */
  readonly type: string;
}

export interface Table {
  readonly name: string;
  readonly columns: readonly Column[];
}

/** Unlogged tables concern the processes that run now, and mean nothing to others. */
const IS_LASTING = `relpersistence = 'p'`;

const TABLES = `
  SELECT relname AS name,
    json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) ORDER BY attnum) AS columns
  FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
  WHERE relnamespace = to_regnamespace('${SCHEMA}') AND relkind = 'r' AND ${IS_LASTING}
    AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
  GROUP BY relname ORDER BY relname`;

const SEQUENCES = `
  SELECT sequencename AS name, last_value::text AS value
  FROM pg_sequences JOIN pg_class ON relname = sequencename AND relnamespace = to_regnamespace(schemaname)
  WHERE schemaname = '${SCHEMA}' AND ${IS_LASTING} AND last_value IS NOT NULL`;

export const quoted = (name: string): string => pg.escapeIdentifier(name);
export const qualified = (name: string): string => `${SCHEMA}.${quoted(name)}`;

/** Those whose rows last. They are read from the database, so that none that a migration adds can be forgotten. */
export const lastingTables = (manager: EntityManager): Promise<Table[]> => manager.query(TABLES);

/** The last value of each sequence that has given one. */
export async function sequenceValues(manager: EntityManager): Promise<Record<string, string>> {
  const rows = await manager.query<{ name: string; value: string }[]>(SEQUENCES);
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}
