import type { Actor } from '@toolway/access';
import { insertAudit } from '@toolway/changes';
import {
  createBookkeeping,
  ensureSchema,
  keepSpareKey,
  Keyring,
  recordInstallation,
  takeStartupLock,
  type Connection,
} from '@toolway/database';
import { describeError, StartupError, VERSION, type Environment } from '@toolway/environment';
import { MigrationExecutor, type MigrationInterface } from 'typeorm';
import { readArchive, type Contents } from '../archive/read-archive.ts';
import { OperationError } from '../errors.ts';
import { adoptLocalKey, keyOf } from './archive-keys.ts';
import { loadRows } from './load-rows.ts';
import { makeRoom } from './make-room.ts';

const UNSURE = 'The database holds either all that it did, or all of the archive. Restore again with --replace.';

export interface ArchiveFile {
  /** From its beginning, each time. */
  readonly open: () => AsyncIterable<Buffer>;
  /** Its secret key, if the environment may lack that. */
  readonly key?: Buffer | undefined;
}

/** One that is whole, and that this release can restore with this key. */
export interface CheckedArchive extends ArchiveFile, Contents {
  readonly key: Buffer;
}

export interface Restored {
  /** Of the secret key that is now in force. */
  readonly keyId: string;
  /** How many have run on the rows since. */
  readonly migrations: number;
  readonly leftOut: readonly string[];
}

/** It opens no database. */
export async function checkArchive(
  { open, key }: ArchiveFile,
  environment: Environment,
  migrations: readonly (new () => MigrationInterface)[],
): Promise<CheckedArchive> {
  const contents = await readArchive(open());
  const { header } = contents;
  const known = migrations.map((Migration) => new Migration().name ?? Migration.name);
  const unknown = header.migrations.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new OperationError(
      `The archive is of a newer release: Toolway ${header.release} wrote it, and this one, ${VERSION}, lacks its migration ${unknown}. Upgrade Toolway.`,
    );
  }
  return { ...contents, open, key: await keyOf(header, environment, key) };
}

/**
 * Builds the tables as the archive's release had them, fills them, and runs the later migrations. It is one
 * transaction, so a refusal, a failure or a kill leaves the database as it was.
 */
export async function restore(
  { dataSource, description }: Connection,
  archive: CheckedArchive,
  { environment, actor, mayReplace }: { environment: Environment; actor: Actor; mayReplace: boolean },
): Promise<Restored> {
  const { header } = archive;
  const keyring = new Keyring(environment, archive.key);
  let isCommitting = false;
  const restoring = dataSource.transaction('READ COMMITTED', async (manager) => {
    await takeStartupLock(manager);
    await ensureSchema(manager);
    await makeRoom(manager, description, mayReplace);

    await createBookkeeping(manager);
    const executor = new MigrationExecutor(dataSource, manager.queryRunner);
    for (const migration of await executor.getPendingMigrations()) {
      if (header.migrations.includes(migration.name)) await executor.executeMigration(migration);
    }
    const leftOut = await loadRows(manager, archive.open(), archive);
    const later = await executor.executePendingMigrations();
    await recordInstallation(manager, keyring.checkValue);

    await adoptLocalKey(manager, keyring, environment);
    if (!environment.secretKey) await keepSpareKey(environment.dataDir, keyring.key);
    const after = { createdAt: header.createdAt, release: header.release, rows: archive.rows };
    const facts = { action: 'backup.restore', targetId: null, targetName: '', before: null, after };
    await insertAudit(manager, [{ ...facts, actor, at: new Date() }]);
    isCommitting = true;
    return { keyId: keyring.secrets.keyId, migrations: later.length, leftOut };
  });
  const restored = await restoring.catch((error: unknown) => {
    if (error instanceof StartupError) throw error;
    const cause = error instanceof OperationError ? error.message : `Cannot restore: ${describeError(error)}.`;
    throw new OperationError(`${cause} ${isCommitting ? UNSURE : 'Nothing was changed.'}`);
  });
  // Otherwise the key stays in its spare file, where each start finds it.
  await keyring.settle().catch(() => undefined);
  return restored;
}
