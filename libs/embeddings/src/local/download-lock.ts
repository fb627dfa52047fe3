import { existsSync } from 'node:fs';
import { mkdir, open, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_MS = 500;

/** Runs `make` unless another hub makes the folder first. Hubs that share it would append to the same files. */
export async function makeOnce(folder: string, signal: AbortSignal, make: () => Promise<void>): Promise<void> {
  // A platform with no build of this addon goes without the lock.
  const { tryLock } = await import('fs-native-extensions').catch(() => ({ tryLock: () => true }));
  const path = `${folder}.lock`;
  await mkdir(dirname(path), { recursive: true });
  const lock = await open(path, 'a');
  try {
    while (!tryLock(lock.fd)) await sleep(RETRY_MS, undefined, { signal });
    if (!existsSync(folder)) await make();
  } finally {
    await lock.close();
  }
  // Only now, since whoever locks a new file of that name will find the folder.
  await rm(path, { force: true });
}
