import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { StartupError, type Environment } from '@toolway/environment';
import { flushDirectory, flushFile } from './flush.ts';
import { checkValueOf } from './secrets.ts';

/** The key that fits the database's check value. One is generated only for a database that has none yet. */
export async function obtainSecretKey(environment: Environment, checkValue: string | undefined): Promise<Buffer> {
  const path = join(environment.dataDir, 'secret.key');
  const key = environment.secretKey ?? (existsSync(path) ? await readKey(path) : undefined);
  if (checkValue === undefined) return key ?? generateKey(path);
  if (key && checkValueOf(key) === checkValue) return key;

  const problem = key
    ? `The secret key in ${environment.secretKey ? 'TOOLWAY_SECRET_KEY' : path} is not the one that this database was encrypted with.`
    : `This database was encrypted with a secret key, but TOOLWAY_SECRET_KEY is not set and ${path} does not exist.`;
  throw new StartupError(
    `${problem} Set TOOLWAY_SECRET_KEY to the key of the hub that first used the database: its TOOLWAY_SECRET_KEY, or the content of secret.key in its data directory. All replicas must share that key.`,
  );
}

async function readKey(path: string): Promise<Buffer> {
  const hex = (await readFile(path, 'utf8')).trim();
  if (!/^[\da-f]{64}$/i.test(hex)) {
    throw new StartupError(
      `${path} must hold the secret key as 64 hex digits. Restore the file from a backup, or set TOOLWAY_SECRET_KEY.`,
    );
  }
  return Buffer.from(hex, 'hex');
}

/** The key is on disk, whole, before the database commits to it. */
async function generateKey(path: string): Promise<Buffer> {
  const key = randomBytes(32);
  const draft = `${path}.new`;
  await writeFile(draft, `${key.toString('hex')}\n`, { mode: 0o600 });
  await flushFile(draft);
  await rename(draft, path);
  await flushDirectory(dirname(path));
  return key;
}
