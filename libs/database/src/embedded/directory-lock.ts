import { open, readFile, writeFile, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { StartupError } from '@toolway/environment';

/**
 * Takes the kernel's lock on a file in the data directory, held until the handle is closed or the process ends in any
 * way. The file is never removed, since two processes could then lock two files of one name.
 */
export async function lockDirectory(dataDir: string): Promise<FileHandle> {
  // A native addon: loaded here, so that a platform without a build of it can still use a database server.
  const { tryLock } = await import('fs-native-extensions');
  // Windows lets nobody else read a locked file, so the holder is named in another.
  const holderFile = join(dataDir, 'postgres.holder');
  const lock = await open(join(dataDir, 'postgres.lock'), 'a', 0o600);
  try {
    if (!tryLock(lock.fd)) {
      const holder = await readFile(holderFile, 'utf8').catch(() => '');
      throw new StartupError(
        `The data directory ${dataDir} is in use by another Toolway${holder && ` (process ${holder})`}. Stop that one, or give this one its own directory with --data-dir.`,
      );
    }
    await writeFile(holderFile, String(process.pid), { mode: 0o600 });
    return lock;
  } catch (error) {
    await lock.close();
    throw error;
  }
}
