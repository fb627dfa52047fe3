import { existsSync } from 'node:fs';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { StartupError } from '@toolway/environment';
import { flushDirectory, flushFile } from './flush.ts';
import { keyIdOf } from './secrets.ts';

export const keyFileIn = (dataDir: string): string => join(dataDir, 'secret.key');

/** Where a key is kept before it comes into force, and afterwards for the backups that were made under it. */
export const spareKeyFileIn = (dataDir: string, keyId: string): string => `${keyFileIn(dataDir)}.${keyId}`;

/** Nothing if there is no such file. */
export async function readKeyFile(path: string): Promise<Buffer | undefined> {
  if (!existsSync(path)) return undefined;
  const hex = (await readFile(path, 'utf8')).trim();
  if (!/^[\da-f]{64}$/i.test(hex)) {
    throw new StartupError(
      `${path} must hold the secret key as 64 hex digits. Restore the file from a backup, or set TOOLWAY_SECRET_KEY.`,
    );
  }
  return Buffer.from(hex, 'hex');
}

/** When this resolves the key is on disk, whole, and the database may commit to it. */
export async function writeKeyFile(path: string, key: Buffer): Promise<void> {
  const draft = `${path}.new`;
  try {
    await writeFile(draft, `${key.toString('hex')}\n`, { mode: 0o600 });
    await flushFile(draft);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  await flushDirectory(dirname(path));
}

export const keepSpareKey = (dataDir: string, key: Buffer): Promise<void> =>
  writeKeyFile(spareKeyFileIn(dataDir, keyIdOf(key)), key);

/** Makes a spare the content of `secret.key`, and what was there a spare. No key is lost if it is cut off. */
export async function promoteSpareKey(dataDir: string, key: Buffer): Promise<void> {
  const present = await readKeyFile(keyFileIn(dataDir));
  if (!present?.equals(key)) {
    if (present) await keepSpareKey(dataDir, present);
    await writeKeyFile(keyFileIn(dataDir), key);
  }
  await rm(spareKeyFileIn(dataDir, keyIdOf(key)), { force: true });
}
