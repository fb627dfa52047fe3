import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { checkArchive, restore, type CheckedArchive } from '@toolway/backup';
import { readKeyFile } from '@toolway/database';
import { prepareDataDirectory, type Environment } from '@toolway/environment';
import { MIGRATIONS } from '../../../../migrations/index.ts';
import { CommandError, usageError } from '../failure.ts';
import { withProgress } from '../output/progress.ts';
import { printJson, tell } from '../output/terminal.ts';
import { counted, timeText } from '../output/words.ts';
import { withDraft, writeWhole } from './archive-file.ts';
import { connected, databaseOf, failTo, LOCAL_ADMIN } from './direct.ts';
import { environmentFor, runningHub, type DataOptions } from './place.ts';
import { summaryOf } from './summary.ts';

const UNCHANGED = 'Nothing was changed.';

export type RestoreOptions = DataOptions & { check?: true; secretKeyFile?: string; replace?: true };

async function keyIn(path: string | undefined): Promise<Buffer | undefined> {
  if (path === undefined) return undefined;
  const key = await readKeyFile(path).catch(() => undefined);
  if (!key) throw usageError(`--secret-key-file must be a file that you can read, with 64 hex digits. ${path} is not.`);
  return key;
}

/** The archive is read twice, so what comes through a pipe is kept in the data directory meanwhile. */
async function asFile(given: string, environment: Environment, work: (path: string) => Promise<void>): Promise<void> {
  if (given !== '-') {
    const found = await stat(given).catch(() => undefined);
    if (!found || found.isDirectory()) throw new CommandError(`There is no file ${given}.`);
    if (found.isFile()) return work(given);
  }
  prepareDataDirectory(environment);
  await withDraft(join(environment.dataDir, 'restoring'), async (path) => {
    await writeWhole(path, async (write) => {
      for await (const chunk of given === '-' ? process.stdin : createReadStream(given)) await write(chunk as Buffer);
    });
    await work(path);
  });
}

async function fill(archive: CheckedArchive, environment: Environment, options: RestoreOptions): Promise<void> {
  if (!environment.databaseUrl || !environment.secretKey) prepareDataDirectory(environment);
  const order = { environment, actor: LOCAL_ADMIN, mayReplace: options.replace === true };
  const restoring = connected(await databaseOf(environment), async (connection) => ({
    database: connection.description,
    ...(await restore(connection, archive, order)),
  }));
  const restored = await withProgress('Restoring', restoring).catch(failTo('restore'));

  const summary = summaryOf(archive);
  if (options.json) printJson({ archive: summary, ...restored });
  tell(`Restored to ${restored.database}. The hub can be started.`);
  tell('Keys, tokens and passwords are as in the backup. Revoke again any that were revoked or changed since.');
  if (restored.migrations > 0) tell(`The data went through ${counted(restored.migrations, 'later migration')}.`);
  if (restored.keyId !== summary.keyId) tell(`It is now encrypted with this hub's secret key, ${restored.keyId}.`);
  if (restored.leftOut.length > 0) tell(`Left out, as Toolway has not made them: ${restored.leftOut.join(', ')}.`);
}

export async function restoreFile(file: string, options: RestoreOptions): Promise<void> {
  const environment = environmentFor(options);
  const key = await keyIn(options.secretKeyFile);
  if (!options.check && (await runningHub(environment))) {
    throw new CommandError(`A hub runs on ${environment.dataDir}. Stop it first with \`toolway stop\`. ${UNCHANGED}`);
  }
  await asFile(file, environment, async (path) => {
    const checking = checkArchive({ open: () => createReadStream(path), key }, environment, MIGRATIONS);
    const archive = await withProgress('Checking', checking).catch(failTo(`read ${file}`, UNCHANGED));
    const summary = summaryOf(archive);
    const { rows, createdAt, release, keyId } = summary;
    tell(`The archive is whole: ${counted(rows, 'row')} of ${timeText(createdAt)}, Toolway ${release}, key ${keyId}.`);
    if (!options.check) await fill(archive, environment, options);
    else if (options.json) printJson({ archive: summary });
  });
}
