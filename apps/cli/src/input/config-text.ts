import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { CommandError } from '../failure.ts';

const MAX_MIB = 16;

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder, not a file',
  EACCES: 'you may not read it',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not in UTF-8; save it with that encoding',
};

const TOO_LARGE = `it is larger than the limit of ${MAX_MIB} MiB`;

/** For a file that is left to the hub's readers, which take a while to load. */
export async function refuseOversize(path: string): Promise<void> {
  const { size = 0 } = (await stat(path).catch(() => undefined)) ?? {};
  if (size > MAX_MIB * 2 ** 20) throw new CommandError(`Cannot use ${path}: ${TOO_LARGE}.`);
}

/** The text of a file, or with `-` of stdin. */
export async function readConfigText(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === '-' ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > MAX_MIB * 2 ** 20) throw new Error(TOO_LARGE);
      chunks.push(chunk);
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new CommandError(`Cannot use ${path === '-' ? 'the input' : path}: ${CAUSES[code] ?? message}.`);
  }
}
