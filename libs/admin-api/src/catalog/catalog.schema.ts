import { ALL_KINDS } from '@toolway/catalog';
import { listQuery, queryText, wholeNumber } from '@toolway/rest';
import { z } from 'zod';
import { refSchema } from '../editing/schemas.ts';
import { entrySchema } from './entries.ts';
import { endpointField as endpoint } from './viewer.ts';

export const catalogQuery = listQuery('name', 'server').extend({
  endpoint,
  kind: z.enum(ALL_KINDS).default('tools'),
  server: queryText.optional(),
});

export const searchQuery = z.object({ q: queryText.trim().min(1), endpoint, limit: wholeNumber(1, 100).default(10) });

export const searchSchema = z
  .object({
    mode: z.enum(['hybrid', 'lexical']),
    reason: z.string().optional().describe('Why the mode is `lexical`.'),
    items: z.array(
      entrySchema.extend({
        score: z.number().describe('What the order goes by, from 0 to 1.'),
        lexicalScore: z.number().describe("The share of the query's words that the tool has, weighted by BM25F."),
        semanticScore: z.number().nullable().describe('How near it is in meaning. Null in the mode `lexical`.'),
        searchableText: z.string().describe('What its vector is made of.'),
        searchedFields: z.record(z.string(), z.string()).describe('The fields in which words are looked for.'),
      }),
    ),
  })
  .meta({ id: 'SearchResult' });

const place = {
  endpoint,
  tags: z.record(z.string(), z.string()).optional().describe('What its instance must have.'),
};
const named = {
  ...place,
  name: z.string().min(1),
  server: refSchema.optional().describe("Needed with a server's own name for the item, if several have it."),
};

export const toolCallSchema = z
  .object({ ...named, arguments: z.record(z.string(), z.unknown()).optional() })
  .meta({ id: 'ToolCall' });
export const systemCallSchema = toolCallSchema.pick({ name: true, arguments: true }).meta({ id: 'SystemToolCall' });
export const promptRequestSchema = z
  .object({ ...named, arguments: z.record(z.string(), z.string()).optional() })
  .meta({ id: 'PromptRequest' });
export const resourceRequestSchema = z.object({ ...place, uri: z.string().min(1) }).meta({ id: 'ResourceRequest' });
export const relayedSchema = z
  .record(z.string(), z.unknown())
  .meta({ id: 'McpResult', description: "The server's result, as it sent it." });
/** The data of a `progress` event. */
export const progressSchema = z.object({
  progress: z.number(),
  total: z.number().optional(),
  message: z.string().optional(),
});

export type CatalogQuery = z.output<typeof catalogQuery>;
export type SearchQuery = z.output<typeof searchQuery>;
export type SearchResult = z.output<typeof searchSchema>;
export type NamedRequest = z.output<typeof toolCallSchema>;
export type ResourceRequest = z.output<typeof resourceRequestSchema>;
