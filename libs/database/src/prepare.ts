import type { Environment } from '@toolway/environment';
import { MigrationExecutor, type DataSource } from 'typeorm';
import {
  createBookkeeping,
  readInstallation,
  recordInstallation,
  refuseToOutdateRunningHubs,
  takeStartupLock,
} from './installation.ts';
import { Keyring } from './keyring.ts';
import { ensureSchema } from './schema.ts';

/**
 * Brings the database up to date in one transaction, so that a refusal or a crash leaves it as it was.
 * Replicas that start together take turns.
 */
export function prepare(dataSource: DataSource, environment: Environment): Promise<Keyring> {
  return dataSource.transaction('READ COMMITTED', async (manager) => {
    await takeStartupLock(manager);
    await ensureSchema(manager);
    const installation = await readInstallation(manager);
    if (installation) await refuseToOutdateRunningHubs(manager, installation);
    const keyring = await Keyring.obtain(environment, installation?.key_check);

    await createBookkeeping(manager);
    await new MigrationExecutor(dataSource, manager.queryRunner).executePendingMigrations();
    await recordInstallation(manager, keyring.checkValue);
    await keyring.follow(manager);
    // On a disk that takes no write the key stays in its spare file, where each start finds it.
    await keyring.settle().catch(() => undefined);
    return keyring;
  });
}
