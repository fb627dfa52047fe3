import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { backUp, readArchive, type Contents } from '@toolway/backup';
import type { Environment } from '@toolway/environment';
import { CONTROL } from '@toolway/local-socket';
import { CommandError, usageError } from '../failure.ts';
import { withProgress } from '../output/progress.ts';
import { print, printJson, tell } from '../output/terminal.ts';
import { counted } from '../output/words.ts';
import { writeToStdout, writeWhole, type Write } from './archive-file.ts';
import { connected, existingDatabaseOf, failTo } from './direct.ts';
import { environmentFor, hubToAsk, type DataOptions } from './place.ts';
import { summaryOf } from './summary.ts';

export type BackupOptions = DataOptions & { replace?: true };

function destinationOf(given: string, { replace }: BackupOptions): string {
  const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });
  const datedName = `toolway-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}.jsonl.gz`;
  const isFolder = statOf(given)?.isDirectory() === true || given.endsWith('/');
  const path = resolve(isFolder ? join(given, datedName) : given);
  const found = statOf(path);
  if (found && !found.isFile()) throw usageError(`${path} is not a file. To write to a pipe or a device, give -.`);
  if (found && !replace) throw new CommandError(`${path} exists. Name another file, or add --replace to overwrite it.`);
  return path;
}

/** What is written is checked as a restore would check it. */
function copy(archive: AsyncIterable<Buffer>, write: Write): Promise<Contents> {
  async function* written(): AsyncGenerator<Buffer> {
    for await (const chunk of archive) {
      await write(chunk);
      yield chunk;
    }
  }
  return readArchive(written());
}

async function take(environment: Environment, write: Write): Promise<Contents> {
  const hub = await hubToAsk(environment);
  if (!hub) return connected(await existingDatabaseOf(environment), (connection) => copy(backUp(connection), write));
  const { body } = await hub.client.open({ path: CONTROL.backup });
  return copy(body, write).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== 'ECONNRESET') throw error;
    throw new CommandError('The hub broke off the backup. `toolway logs` has the cause.');
  });
}

export async function backup(file: string | undefined, options: BackupOptions): Promise<void> {
  const environment = environmentFor(options);
  if (file === '-' && (process.stdout.isTTY || options.json)) {
    throw usageError('With -, the output is the archive. Send it to a file or a pipe, and leave out --json.');
  }
  const path = file === '-' ? undefined : destinationOf(file ?? '.', options);
  const taking = path ? writeWhole(path, (write) => take(environment, write)) : take(environment, writeToStdout);
  const summary = summaryOf(await withProgress('Backing up', taking).catch(failTo('back up')));

  if (options.json) printJson({ file: path, ...summary });
  else if (path) print(path);
  tell(`Backed up ${counted(summary.rows, 'row')} of ${summary.source}.`);
  tell(
    `A restore needs the secret key ${summary.keyId}, which is not in the archive. Keep a copy of TOOLWAY_SECRET_KEY, or of secret.key in the data directory.`,
  );
}
