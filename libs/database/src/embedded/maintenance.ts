import { describeError, type Logger } from '@toolway/environment';
import type { DataSource } from 'typeorm';

const INTERVAL_MS = 60_000;

/**
 * Autovacuum's default thresholds, and its guard against the wraparound of transaction ids. No query of ours is planned
 * by the statistics of the system's tables, so only dead rows make those due.
 */
const TABLES_DUE = `
  SELECT relid::regclass::text AS name
  FROM pg_stat_all_tables JOIN pg_class ON oid = relid
  WHERE age(relfrozenxid) > 200000000
    OR relkind = 'r' AND (
      n_dead_tup > 50 + 0.2 * greatest(reltuples, 0)
      OR schemaname <> 'pg_catalog' AND n_mod_since_analyze > 50 + 0.1 * greatest(reltuples, 0))`;

/**
 * The work of PostgreSQL's background processes, which PGlite lacks. Each statement waits for the pool's one
 * connection like any other, so none lands inside a transaction, and other queries get their turn between tables.
 */
export async function maintain(dataSource: DataSource): Promise<void> {
  await dataSource.query('SELECT pg_stat_force_next_flush()');
  for (const { name } of await dataSource.query<{ name: string }[]>(TABLES_DUE)) {
    await dataSource.query(`VACUUM (ANALYZE) ${name}`);
  }
  await dataSource.query('CHECKPOINT');
}

/** Returns the function that stops it. */
export function scheduleMaintenance(dataSource: DataSource, logger: Logger): () => void {
  const timer = setTimeout(() => {
    void maintain(dataSource)
      .catch((error: unknown) => logger.warn({ cause: describeError(error) }, 'Database maintenance failed'))
      .then(() => timer.refresh());
  }, INTERVAL_MS).unref();
  return () => clearTimeout(timer);
}
