import { Readable } from 'node:stream';
import { HubError, type Account } from '@toolway/access';
import { stringify } from 'csv-stringify/sync';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Page } from './paging.ts';

const TYPES = { csv: 'text/csv', jsonl: 'application/x-ndjson' } as const;
export const EXPORT_TYPES = Object.values(TYPES);

export const exportQuery = z.object({ format: z.enum(['csv', 'jsonl']).default('csv') });

export interface Export {
  readonly name: string;
  readonly format: keyof typeof TYPES;
  readonly columns: readonly string[];
  pageAt(cursor: string | undefined): Promise<Page<object>>;
}

function textOf({ format, columns }: Export, items: object[], isFirst: boolean): string {
  if (format === 'jsonl') return items.map((item) => `${JSON.stringify(item)}\n`).join('');
  // Without the mark, Excel reads UTF-8 as the machine's code page.
  return stringify(items, {
    columns,
    header: isFirst,
    bom: isFirst,
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n;]/,
  });
}

/** Sends a whole log as a download, a page at a time and no faster than the client reads. */
export async function sendExport(account: Account, reply: FastifyReply, log: Export): Promise<void> {
  const first = await log.pageAt(undefined);
  async function* chunks(): AsyncGenerator<string> {
    yield textOf(log, first.items, true);
    for (let page = first; page.nextCursor;) {
      if (!(await account.isCurrent())) throw new HubError('token_refused', 'The token is no longer valid.');
      page = await log.pageAt(page.nextCursor);
      yield textOf(log, page.items, false);
    }
  }
  await reply
    .type(`${TYPES[log.format]}; charset=utf-8`)
    .header('content-disposition', `attachment; filename="${log.name}.${log.format}"`)
    .send(Readable.from(chunks(), { objectMode: false }));
}
