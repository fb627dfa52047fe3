import { invalid } from '@toolway/access';
import { z } from 'zod';
import { queryText, wholeNumber } from './query.ts';

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
  total?: number;
}

export const pageSchema = (item: z.ZodType, id: string) =>
  z
    .object({
      items: z.array(item),
      nextCursor: z.string().nullable().describe('The `cursor` of the next page; null on the last.'),
      total: z.int().optional().describe('Of all pages. Logs do not count theirs.'),
    })
    .meta({ id });

/** What every list takes. The first order is the default. */
export function listQuery(...orders: [string, ...string[]]) {
  const fields = orders.map((order) => order.replace(/^-/, ''));
  return z.object({
    limit: wholeNumber(1, 1000).default(100),
    cursor: z.string().max(8192).optional().describe('The `nextCursor` of the page before.'),
    sort: z
      .enum(fields.flatMap((field) => [field, `-${field}`]))
      .default(orders[0])
      .describe('A field. With "-" before it, the order is descending.'),
    q: queryText.optional().describe('Text to look for, in any case.'),
  });
}

export type ListQuery = z.output<ReturnType<typeof listQuery>>;

export const cursorOf = (place: unknown): string => Buffer.from(JSON.stringify(place)).toString('base64url');

export function readCursor<Place>(cursor: string, schema: z.ZodType<Place>): Place {
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw invalid([{ field: 'cursor', detail: 'is not the nextCursor of a page of this list, in this order' }]);
  }
}

type Value = string | number;
type Place = readonly [value: Value, id: string];

export interface Listing<Item, Shown> {
  /** The value of each field that the list can be sorted by. */
  readonly orders: Readonly<Record<string, (item: Item) => Value>>;
  idOf(item: Item): string;
  textOf(item: Item): string;
  show(item: Item): Shown;
}

const compare = (a: Value, b: Value): number => (a < b ? -1 : a > b ? 1 : 0);

/** A page of items in memory. Its cursor names a place in the order, so changes meanwhile neither skip nor repeat. */
export function pageOf<Item, Shown>(
  all: Iterable<Item>,
  { limit, cursor, sort, q }: ListQuery,
  listing: Listing<Item, Shown>,
): Page<Shown> {
  const direction = sort.startsWith('-') ? -1 : 1;
  const valueOf = listing.orders[sort.replace(/^-/, '')];
  const order = (a: Place, b: Place): number => direction * (compare(a[0], b[0]) || compare(a[1], b[1]));
  const wanted = q?.toLowerCase();
  const found = [...all].filter((item) => !wanted || listing.textOf(item).toLowerCase().includes(wanted));

  const placeSchema = z.tuple([z.literal(sort), z.tuple([z.union([z.string(), z.number()]), z.string()])]);
  const after = cursor ? readCursor(cursor, placeSchema)[1] : undefined;
  const rest = found
    .map((item) => {
      const value = valueOf?.(item) ?? '';
      return { item, place: [typeof value === 'string' ? value.toLowerCase() : value, listing.idOf(item)] as const };
    })
    .filter(({ place }) => !after || order(place, after) > 0)
    .sort((a, b) => order(a.place, b.place));
  return {
    items: rest.slice(0, limit).map(({ item }) => listing.show(item)),
    nextCursor: rest.length > limit ? cursorOf([sort, rest[limit - 1]?.place]) : null,
    total: found.length,
  };
}
