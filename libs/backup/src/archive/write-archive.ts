import { createHash } from 'node:crypto';
import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import type { Header, Heading, Row } from './format.ts';

export type Entry = Header | Heading | Row;

async function* linesOf(batches: AsyncIterable<readonly Entry[]>): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  for await (const batch of batches) {
    const bytes = Buffer.from(batch.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    hash.update(bytes);
    yield bytes;
  }
  yield Buffer.from(`${JSON.stringify({ sha256: hash.digest('hex') })}\n`);
}

/** Takes entries no faster than it is read. It fails as they do, and ends them when it is destroyed. */
export const writeArchive = (batches: AsyncIterable<readonly Entry[]>): Readable =>
  pipeline(Readable.from(linesOf(batches), { objectMode: false }), createGzip(), () => undefined);
