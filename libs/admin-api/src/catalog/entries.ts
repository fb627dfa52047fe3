import { ALL_KINDS } from '@toolway/catalog';
import { pageOf, pageSchema, type ListQuery, type Page } from '@toolway/rest';
import type { Entry } from '@toolway/view';
import { z } from 'zod';

export const entrySchema = z
  .object({
    kind: z.enum(ALL_KINDS),
    name: z.string().describe('Its public name or URI.'),
    ownName: z.string().describe("The server's own name for it, which overrides and groups go by."),
    server: z.string(),
    enabled: z.boolean(),
    readOnly: z.boolean().describe("By the admin's override, or else by the server's own claim."),
    description: z.string().describe("The admin's, if there is one."),
    definition: z.record(z.string(), z.unknown()).describe('As the server lists it.'),
  })
  .meta({ id: 'CatalogEntry' });

export type ShownEntry = z.output<typeof entrySchema>;

export const entryPageSchema = pageSchema(entrySchema, 'CatalogPage');

function descriptionOf({ override, item }: Entry): string {
  const description = override?.description ?? item.value.description;
  return typeof description === 'string' ? description : '';
}

export const shownEntry = (entry: Entry): ShownEntry => ({
  kind: entry.kind,
  name: entry.name,
  ownName: entry.item.key,
  server: entry.server.name,
  enabled: entry.override?.enabled !== false,
  readOnly: entry.isReadOnly,
  description: descriptionOf(entry),
  definition: entry.item.value,
});

export const pageOfEntries = (entries: readonly Entry[], query: ListQuery): Page<object> =>
  pageOf(entries, query, {
    orders: { name: ({ name }) => name, server: ({ server }) => server.name },
    idOf: ({ name, server }) => `${name} ${server.id}`,
    textOf: (entry) => `${entry.name} ${descriptionOf(entry)}`,
    show: shownEntry,
  });
