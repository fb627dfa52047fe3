import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { VERSION } from '@toolway/environment';
import { OperationError } from '../errors.ts';
import {
  ARCHIVE_VERSION,
  headerSchema,
  headingSchema,
  labelSchema,
  trailerSchema,
  type Header,
  type Heading,
  type Row,
} from './format.ts';

const NEWLINE = 10;
const MAX_HEADER_BYTES = 2 ** 20;
/** Below the longest string that V8 holds. */
const MAX_ROW_BYTES = 500 * 2 ** 20;
const BATCH_BYTES = 2 ** 20;

export interface Contents {
  readonly header: Header;
  readonly rows: number;
  readonly sha256: string;
}

export type TakeRows = (heading: Heading, rows: readonly Row[]) => Promise<void>;

const foreign = () => new OperationError('This is not an archive of `toolway backup`.');
const cutShort = () => new OperationError('The archive is cut short. Copy it again, or use another backup.');
const damaged = (how: string) =>
  new OperationError(`The archive is damaged (${how}). Copy it again, or use another backup.`);

function parse(line: Buffer): unknown {
  try {
    return JSON.parse(line.toString());
  } catch {
    return undefined;
  }
}

function headerIn(entry: unknown): Header {
  const label = labelSchema.safeParse(entry).data;
  if (!label) throw foreign();
  if (label.version > ARCHIVE_VERSION) {
    throw new OperationError(
      `The archive was written by a newer release, Toolway ${label.release}; this is ${VERSION}. Upgrade Toolway.`,
    );
  }
  const header = headerSchema.safeParse(entry).data;
  if (!header) throw damaged('its header is not valid');
  return header;
}

const isRow = (entry: unknown[], { columns }: Heading): entry is Row =>
  entry.length === columns.length && entry.every((value) => value === null || typeof value === 'string');

/** Whole lines with their line feeds, as many at a time as have come. */
async function* linesIn(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  let parts: Buffer[] = [];
  let length = 0;
  let isFirst = true;
  try {
    for await (const chunk of pipeline(source, createGunzip(), () => undefined) as AsyncIterable<Buffer>) {
      const lines: Buffer[] = [];
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end) {
        lines.push(Buffer.concat([...parts, chunk.subarray(start, end)]));
        [parts, length, isFirst] = [[], 0, false];
      }
      parts.push(chunk.subarray(start));
      length += chunk.length - start;
      if (length > (isFirst ? MAX_HEADER_BYTES : MAX_ROW_BYTES))
        throw isFirst ? foreign() : damaged('a line has no end');
      yield lines;
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'Z_BUF_ERROR') throw cutShort();
    if (!code?.startsWith('Z_')) throw error;
    throw isFirst && message === 'incorrect header check' ? foreign() : damaged(message);
  }
  if (length > 0) throw isFirst ? foreign() : cutShort();
}

/**
 * Reads an archive to its end, and fails unless it is whole. Rows are handed over before that is known, so check it
 * once without `takeRows`, and take them in a transaction.
 */
export async function readArchive(source: AsyncIterable<Buffer>, takeRows?: TakeRows): Promise<Contents> {
  const hash = createHash('sha256');
  let header: Header | undefined;
  let heading: Heading | undefined;
  let sha256: string | undefined;
  let batch: Row[] = [];
  let batchBytes = 0;
  let rows = 0;
  const handOver = async (): Promise<void> => {
    if (heading && batch.length > 0) await takeRows?.(heading, batch);
    rows += batch.length;
    [batch, batchBytes] = [[], 0];
  };

  for await (const lines of linesIn(source)) {
    for (const line of lines) {
      const entry = parse(line);
      if (sha256 !== undefined) throw damaged('it goes on after its end');
      if (!header) header = headerIn(entry);
      else if (heading && Array.isArray(entry) && isRow(entry, heading)) {
        batch.push(entry);
        if ((batchBytes += line.length) >= BATCH_BYTES) await handOver();
      } else {
        await handOver();
        heading = headingSchema.safeParse(entry).data;
        sha256 = trailerSchema.safeParse(entry).data?.sha256;
        if (!heading && sha256 === undefined) throw damaged('a line is not valid');
      }
      if (sha256 === undefined) hash.update(line);
    }
  }
  if (!header || sha256 === undefined) throw cutShort();
  if (sha256 !== hash.digest('hex')) throw damaged('its checksum does not match');
  return { header, rows, sha256 };
}
