import { invalid, timeSchema } from '@toolway/access';
import { cursorOf, listQuery, readCursor, type Page } from '@toolway/rest';
import type { SelectQueryBuilder } from 'typeorm';
import { z } from 'zod';

export const periodQuery = z.object({
  from: timeSchema.optional().describe('The first moment.'),
  to: timeSchema.optional().describe('The moment after the last.'),
});

/** What every log takes. */
export const logQuery = listQuery('-at').extend(periodQuery.shape);
export type LogQuery = z.output<typeof logQuery>;

/** An export takes the filters of its log, and is read in pages of this size. */
export const WHOLE_LOG = { limit: true, cursor: true } as const;
export const EXPORT_PAGE = 1000;

/** SQL conditions, each with one named parameter, and their values. One with no value is left out. */
export type Filters = readonly (readonly [condition: string, values: Record<string, unknown>])[];

/** A page of a table with the alias `log`, along its index on time and id. `text` is what `q` looks in. */
export async function pageOfLog<Row extends { id: string; at: Date }>(
  rows: SelectQueryBuilder<Row>,
  { limit, cursor, sort, from, to, q }: LogQuery,
  text: string,
  filters: Filters = [],
): Promise<Page<Row>> {
  if (from && to && from > to) throw invalid([{ field: 'from', detail: 'must be before "to"' }]);
  const [direction, beyond] = sort === 'at' ? (['ASC', '>'] as const) : (['DESC', '<'] as const);
  const placeSchema = z.tuple([z.literal(sort), timeSchema, z.string().regex(/^\d{1,18}$/)]);
  const [, at, id] = cursor ? readCursor(cursor, placeSchema) : [];
  const all: Filters = [
    [`(log.at, log.id) ${beyond} (:at, :id)`, { at: at && new Date(at), id }],
    ['log.at >= :from', { from: from && new Date(from) }],
    ['log.at < :to', { to: to && new Date(to) }],
    [`strpos(lower(${text}), lower(:q)) > 0`, { q }],
    ...filters,
  ];
  for (const [condition, values] of all) {
    if (!Object.values(values).includes(undefined)) rows.andWhere(`(${condition})`, values);
  }
  const found = await rows
    .orderBy({ 'log.at': direction, 'log.id': direction })
    .limit(limit + 1)
    .getMany();
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { items: found.slice(0, limit), nextCursor: last ? cursorOf([sort, last.at, last.id]) : null };
}
