import { queryText, wholeNumber } from '@toolway/rest';
import { nameSchema, serverFieldsSchema } from '@toolway/servers';
import { z } from 'zod';

const entryName = z
  .string()
  .max(200)
  .regex(/^[a-z\d.-]+\/[\w.-]+$/i, 'must be a name in the registry, such as io.github.acme/weather');
const version = z
  .string()
  .regex(/^(?!\.\.?$)[^\p{C}]{1,255}$/u, 'must be a version, or latest')
  .default('latest');

export const entriesQuery = z.object({
  q: queryText
    .trim()
    .refine((text) => text === '' || Array.from(text).length >= 3, 'must be at least 3 characters')
    .optional()
    .describe('A part of the name. A registry searches nothing else.'),
  cursor: queryText.optional().describe('The `nextCursor` of the page before, for the same search.'),
  limit: wholeNumber(1, 100).default(30),
});
export const entryQuery = z.object({ name: entryName, version });

const summarySchema = z
  .object({
    name: z.string(),
    version: z.string(),
    title: z.string().nullable(),
    description: z.string(),
    status: z.string().describe('`active`, `deprecated` or `deleted`.'),
    statusMessage: z.string().nullable(),
    updatedAt: z.string().nullable(),
    websiteUrl: z.string().nullable(),
    repositoryUrl: z.string().nullable(),
    kinds: z.array(z.string()).describe('Of the ways in which the hub can install it.'),
    installed: z.array(z.object({ server: z.string(), version: z.string() })).describe('The servers made from it.'),
  })
  .meta({ id: 'RegistrySummary' });

export const entriesSchema = z
  .object({
    items: z.array(summarySchema),
    nextCursor: z.string().nullable(),
    problems: z.array(z.string()).describe('The entries that could not be read.'),
  })
  .meta({ id: 'RegistryEntries' });

const fieldSchema = z
  .object({
    id: z.string().describe('Its key in `values`.'),
    label: z.string(),
    description: z.string(),
    isRequired: z.boolean().describe('A default meets that.'),
    isSecret: z.boolean(),
    isRepeated: z.boolean().describe('It takes a list.'),
    format: z.enum(['string', 'number', 'boolean', 'filepath']),
    choices: z.array(z.string()),
    default: z.string().nullable(),
    placeholder: z.string().nullable(),
  })
  .meta({ id: 'RegistryField' });

const waySchema = z
  .object({
    id: z.string().describe('Its kind, with a number from the second of a kind on: `npm`, `remote`, `remote-2`.'),
    kind: z.string().describe('`remote`, or the type of a package.'),
    identifier: z.string().describe("The package's name, or the address."),
    transport: z.enum(['stdio', 'streamable-http', 'sse']).nullable(),
    unsupported: z.string().nullable().describe('Why it cannot be installed.'),
    fields: z.array(fieldSchema),
  })
  .meta({ id: 'RegistryWay' });

export const entrySchema = summarySchema
  .extend({ versions: z.array(z.string()).describe('Newest first.'), ways: z.array(waySchema) })
  .meta({ id: 'RegistryEntry' });

const value = z.string().max(65_536);

export const choiceSchema = z
  .object({
    name: entryName,
    version,
    way: z.string().optional().describe('By default, the first that can be installed.'),
    values: z.record(z.string(), z.union([value, z.array(value).max(100)])).default({}),
    serverName: nameSchema.optional().describe("By default, one made of the entry's name."),
  })
  .meta({ id: 'RegistryChoice' });

export const proposalSchema = z
  .object({
    definition: z
      .object(serverFieldsSchema.shape)
      .meta({ id: 'ProposedServer' })
      .describe('To send to `POST /servers`. It holds the values unmasked.'),
    command: z.string().nullable().describe('What the hub would run, with its variables. Secrets are masked.'),
    url: z.string().nullable().describe('Where it would connect.'),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'RegistryProposal' });

export type EntriesQuery = z.output<typeof entriesQuery>;
export type EntryQuery = z.output<typeof entryQuery>;
export type RegistrySummary = z.output<typeof summarySchema>;
export type RegistryEntries = z.output<typeof entriesSchema>;
export type RegistryEntry = z.output<typeof entrySchema>;
export type Field = z.output<typeof fieldSchema>;
export type ShownWay = z.output<typeof waySchema>;
export type Choice = z.output<typeof choiceSchema>;
export type Values = Choice['values'];
export type RegistryProposal = z.output<typeof proposalSchema>;
