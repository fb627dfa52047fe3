import { listQuery, pageSchema, queryText, wholeNumber } from '@toolway/rest';
import { z } from 'zod';
import { endpointField } from '../catalog/viewer.ts';
import { clientSchema } from '../endpoints/endpoint.schema.ts';

const FIT_CHECKS = [
  'tool-count',
  'tokens',
  'name-length',
  'name-characters',
  'description-length',
  'instructions-length',
  'schema-skipped',
  'schema-stripped',
] as const;

export const fitQuery = z.object({
  endpoint: queryText.default('').describe('What follows `/mcp/`.'),
  client: clientSchema,
  serverName: queryText.default('toolway').describe("The hub's name in the client's config file."),
  maxTokens: wholeNumber(1, 10_000_000).default(20_000).describe('How much of the context the list of tools may take.'),
});

const checkSchema = z
  .object({
    check: z.enum(FIT_CHECKS),
    passed: z.boolean(),
    measured: z.int().describe('The count, the greatest length, or the number of tools that have the fault.'),
    limit: z.int().nullable(),
    toolCount: z.int().describe('Of those that have the fault.'),
    tools: z.array(z.string()).describe('The first 100 of them.'),
    detail: z.string(),
    remedy: z.string().describe('Empty if it has passed.'),
  })
  .meta({ id: 'FitCheck' });

export const fitSchema = z
  .object({
    fits: z.boolean(),
    hasKnownLimits: z.boolean().describe('Without, only what holds for every client is checked.'),
    tools: z.int().describe("In the client's list."),
    tokens: z.int().describe('Of that list, estimated.'),
    checks: z.array(checkSchema),
  })
  .meta({ id: 'Fit' });

export const lookalikesQuery = listQuery('-size').extend({ endpoint: endpointField });
export const lookalikePageSchema = pageSchema(
  z
    .object({
      tools: z.array(z.object({ name: z.string(), server: z.string(), ownName: z.string(), description: z.string() })),
    })
    .meta({ id: 'Lookalikes' }),
  'LookalikesPage',
);

export const unusedQuery = listQuery('name', 'server').extend({
  endpoint: endpointField,
  days: wholeNumber(1, 3650).default(30),
});

export type Fit = z.output<typeof fitSchema>;
export type FitCheck = z.output<typeof checkSchema>;
export type FitQuery = z.output<typeof fitQuery>;
export type LookalikesQuery = z.output<typeof lookalikesQuery>;
export type UnusedQuery = z.output<typeof unusedQuery>;
