import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { constants } from 'node:os';
import { dirname } from 'node:path';
import { flushDirectory, isDiskFull } from '@toolway/database';
import { CommandError } from '../failure.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export type Write = (chunk: Buffer) => Promise<void>;

const cannotWrite =
  (path: string) =>
  (error: unknown): never => {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = isDiskFull(error) ? 'the disk is full' : code === 'ENOENT' ? 'there is no such folder' : message;
    throw new CommandError(`Cannot write ${path}: ${cause}.`);
  };

export const writeToStdout: Write = (chunk) =>
  new Promise<void>((resolve, reject) => {
    process.stdout.write(chunk, (error) => (error ? reject(error) : resolve()));
  }).catch(cannotWrite('the output'));

/** Runs the work with a name beside `path` that no file has, and none has afterwards, also after a Ctrl-C. */
export async function withDraft<Result>(path: string, work: (draft: string) => Promise<Result>): Promise<Result> {
  const draft = `${path}.${randomBytes(4).toString('hex')}.partial`;
  const interrupt = (signal: (typeof SIGNALS)[number]): void => {
    rmSync(draft, { force: true });
    process.exit(128 + constants.signals[signal]);
  };
  for (const name of SIGNALS) process.once(name, interrupt);
  try {
    return await work(draft);
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
    await rm(draft, { force: true }).catch(() => undefined);
  }
}

/** Only its owner can read the file. It gets its name when it is whole and on disk, so it never spoils an earlier one. */
export function writeWhole<Result>(path: string, fill: (write: Write) => Promise<Result>): Promise<Result> {
  const fail = cannotWrite(path);
  return withDraft(path, async (draft) => {
    const file = await open(draft, 'wx', 0o600).catch(fail);
    let result: Result;
    try {
      result = await fill((chunk) => file.appendFile(chunk).catch(fail));
      await file.sync().catch(fail);
    } finally {
      await file.close();
    }
    await rename(draft, path).catch(fail);
    // Some network drives flush no folder.
    await flushDirectory(dirname(path)).catch(() => undefined);
    return result;
  });
}
