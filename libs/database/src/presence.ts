import { randomInt } from 'node:crypto';
import type { Environment } from '@toolway/environment';
import type { EntityManager } from 'typeorm';
import { SCHEMA } from './schema.ts';
import { keyIdOf } from './secrets.ts';

// Each connection holds shared advisory locks, which exclude nobody and only show in pg_locks: one with a number of
// its process, and one with a number of its TOOLWAY_SECRET_KEY. Unlike a row, they go at once with a killed process.
const PROCESS = 0x74770001;
const KEY = 0x74770002;

const numberOf = (key: Buffer): number => Number.parseInt(keyIdOf(key), 16) >>> 1;
const lock = (kind: number, number: number): string => `SELECT pg_advisory_lock_shared(${kind}, ${number})`;

/** For each connection of one process. */
export const presenceSetup = ({ secretKey }: Environment): string[] => [
  lock(PROCESS, randomInt(2 ** 31)),
  ...(secretKey ? [lock(KEY, numberOf(secretKey))] : []),
];

const OTHERS = `
  WITH held AS (
    SELECT pid, classid::bigint AS kind, objid::bigint AS number FROM pg_locks
    WHERE locktype = 'advisory' AND objsubid = 2
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
  )
  SELECT count(DISTINCT number)::int AS count FROM held
  WHERE kind = ${PROCESS}
    AND number NOT IN (SELECT number FROM held WHERE kind = ${PROCESS} AND pid = pg_backend_pid())
    AND number NOT IN (
      SELECT process.number FROM held AS process JOIN held AS key USING (pid)
      WHERE process.kind = ${PROCESS} AND key.kind = ${KEY} AND key.number = $1)`;

/** How many other Toolway processes are connected to the database, leaving out those that have this key. */
export async function countOthers(manager: EntityManager, lacking?: Buffer): Promise<number> {
  const [{ count }] = await manager.query<[{ count: number }]>(OTHERS, [lacking ? numberOf(lacking) : -1]);
  return count;
}

/** A replica that has not been seen for this long is taken for dead. */
export const LEASE_MS = 6000;

/** Their names, also of those that have just lost their connections. It needs no migration to have run. */
export async function replicasSeenLately(manager: EntityManager): Promise<string[]> {
  const tables = await manager.query<unknown[]>(
    `SELECT FROM pg_tables WHERE schemaname = '${SCHEMA}' AND tablename = 'replicas'`,
  );
  if (tables.length === 0) return [];
  const seen = await manager.query<{ name: string }[]>(
    `SELECT name FROM ${SCHEMA}.replicas WHERE seen_at > now() - interval '${LEASE_MS} ms' ORDER BY name`,
  );
  return seen.map(({ name }) => name);
}
