import { StartupError, VERSION } from '@toolway/environment';
import type { EntityManager } from 'typeorm';
import { replicasSeenLately } from './presence.ts';
import { SCHEMA } from './schema.ts';

/** Raise it with any migration after which earlier releases can no longer work on the database. */
const FORMAT = 1;
/** The bytes of "toolway". Every release must take the same lock. */
const STARTUP_LOCK = 0x746f6f6c776179n;

export interface Installation {
  key_check: string;
  min_format: number;
  /** The release that set `min_format`. */
  min_release: string;
}

/** Until the transaction ends, no hub starts on the database, and nothing else restores it or rotates its key. */
export async function takeStartupLock(manager: EntityManager): Promise<void> {
  await manager.query(`SET LOCAL lock_timeout = '10min'`);
  await manager.query(`SELECT pg_advisory_xact_lock(${String(STARTUP_LOCK)})`);
}

/** Nothing where no hub has started yet. It refuses the database of a newer release, and writes nothing. */
export async function readInstallation(manager: EntityManager): Promise<Installation | undefined> {
  const [{ exists }] = await manager.query<[{ exists: boolean }]>(
    `SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = '${SCHEMA}' AND tablename = 'installation')`,
  );
  const [installation] = exists ? await manager.query<Installation[]>(`SELECT * FROM ${SCHEMA}.installation`) : [];
  if (installation && installation.min_format > FORMAT) {
    throw new StartupError(
      `The database was written by a newer release and needs Toolway ${installation.min_release} or later; this is ${VERSION}. Nothing was changed. Upgrade Toolway, or go back with \`toolway restore --replace\` and a backup from before the upgrade.`,
    );
  }
  return installation;
}

/** A hub checks the format only as it starts, so one that runs would go on with tables that it cannot work on. */
export async function refuseToOutdateRunningHubs(manager: EntityManager, { min_format }: Installation): Promise<void> {
  if (min_format === FORMAT) return;
  const running = await replicasSeenLately(manager);
  if (running.length === 0) return;
  throw new StartupError(
    `Toolway ${VERSION} changes the database so that the hubs that run on it could not go on: ${running.join(', ')}. Nothing was changed. Stop them all, and then start this release.`,
  );
}

/** The tables that are read before any migration may run. */
export async function createBookkeeping(manager: EntityManager): Promise<void> {
  await manager.query(`
    CREATE TABLE IF NOT EXISTS ${SCHEMA}.installation (
      singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
      key_check text NOT NULL,
      min_format integer NOT NULL,
      min_release text NOT NULL
    );
    CREATE TABLE IF NOT EXISTS ${SCHEMA}.retired_keys (position integer PRIMARY KEY, key text NOT NULL)`);
}

/** Records the key of a new database, and that this release's migrations have run. */
export async function recordInstallation(manager: EntityManager, checkValue: string): Promise<void> {
  await manager.query(
    `INSERT INTO installation (key_check, min_format, min_release) VALUES ($1, $2, $3)
     ON CONFLICT (singleton) DO UPDATE SET min_format = $2, min_release = $3 WHERE installation.min_format < $2`,
    [checkValue, FORMAT, VERSION],
  );
}
