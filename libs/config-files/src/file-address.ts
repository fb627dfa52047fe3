import { randomUUID } from 'node:crypto';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment, FileAddress } from '@toolway/environment';
import type { ConfigFile } from './read-config-file.ts';

interface Remembered {
  path: string;
  address: FileAddress;
}

const memoIn = ({ dataDir }: Environment): string => join(dataDir, 'address-in-config');

/** Nothing before the first start. The path is empty while the hub has had no file. */
export const lastStart = (environment: Environment): Promise<Remembered | undefined> =>
  readFile(memoIn(environment), 'utf8')
    .then((text) => JSON.parse(text) as Remembered)
    .catch(() => undefined);

/**
 * Where the config file says to listen. It is needed before the database opens, so the data directory remembers it: a
 * file that is broken, or is not the one that the hub follows, must not move the hub away from its clients.
 */
export async function addressIn(file: ConfigFile | undefined, environment: Environment): Promise<FileAddress> {
  const remembered = await lastStart(environment);
  const isFollowed = file?.named === true || !remembered?.path || remembered.path === file?.path;
  return (isFollowed ? file?.content?.declarations.address : undefined) ?? remembered?.address ?? {};
}

/** A full disk or a kill leaves the earlier memo, and a start that has nothing new to note needs no room. */
export async function rememberAddress(remembered: Remembered, environment: Environment): Promise<void> {
  const text = JSON.stringify(remembered);
  if (JSON.stringify(await lastStart(environment)) === text) return;
  const draft = `${memoIn(environment)}.${randomUUID()}`;
  try {
    await writeFile(draft, text);
    await rename(draft, memoIn(environment));
  } finally {
    await rm(draft, { force: true });
  }
}
