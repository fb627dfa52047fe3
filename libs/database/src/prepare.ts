import { StartupError, VERSION, type Environment } from '@toolway/environment';
import { MigrationExecutor, type DataSource } from 'typeorm';
import { ensureSchema, SCHEMA } from './schema.ts';
import { obtainSecretKey } from './secret-key.ts';
import { checkValueOf, Secrets } from './secrets.ts';

/** Raise it with any migration after which earlier releases can no longer work on the database. */
const FORMAT = 1;
/** The bytes of "toolway". Every release must take the same lock. */
const STARTUP_LOCK = 0x746f6f6c776179n;

interface Installation {
  key_check: string;
  min_format: number;
  /** The release that set `min_format`. */
  min_release: string;
}

/**
 * Brings the database up to date in one transaction, so that a refusal or a crash leaves it as it was.
 * Replicas that start together take turns.
 */
export function prepare(dataSource: DataSource, environment: Environment): Promise<Secrets> {
  return dataSource.transaction('READ COMMITTED', async (manager) => {
    await manager.query(`SET LOCAL lock_timeout = '10min'`);
    await manager.query(`SELECT pg_advisory_xact_lock(${String(STARTUP_LOCK)})`);
    await ensureSchema(manager);
    await manager.query(`
      CREATE TABLE IF NOT EXISTS ${SCHEMA}.installation (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        key_check text NOT NULL,
        min_format integer NOT NULL,
        min_release text NOT NULL
      )`);

    const [installation] = await manager.query<Installation[]>('SELECT * FROM installation');
    if (installation && installation.min_format > FORMAT) {
      throw new StartupError(
        `The database was written by a newer release and needs Toolway ${installation.min_release} or later; this is ${VERSION}. Nothing was changed. Upgrade Toolway, or restore a backup made by this release.`,
      );
    }
    const key = await obtainSecretKey(environment, installation?.key_check);

    await new MigrationExecutor(dataSource, manager.queryRunner).executePendingMigrations();
    await manager.query(
      `INSERT INTO installation (key_check, min_format, min_release) VALUES ($1, $2, $3)
       ON CONFLICT (only_row) DO UPDATE SET min_format = $2, min_release = $3 WHERE installation.min_format < $2`,
      [checkValueOf(key), FORMAT, VERSION],
    );
    return new Secrets(key);
  });
}
