// The MCP Registry's format, after its OpenAPI document of 2025-12-01, as far as an installation needs it.
import { z } from 'zod';

/** Registries write what is absent as null, or not at all. */
const optional = <Value>(schema: z.ZodType<Value>) => schema.nullish().transform((value) => value ?? undefined);
const listOf = <Item>(item: z.ZodType<Item>) =>
  z
    .array(item)
    .max(200)
    .nullish()
    .transform((items) => items ?? []);
const text = optional(z.string());

const input = z.object({
  description: text,
  isRequired: optional(z.boolean()),
  isSecret: optional(z.boolean()),
  format: z.enum(['string', 'number', 'boolean', 'filepath']).catch('string'),
  value: text,
  default: text,
  placeholder: text,
  choices: listOf(z.string()),
});
const variables = optional(z.record(z.string(), input));
const pair = input.extend({ name: z.string(), variables });
const argument = input.extend({
  type: z.enum(['positional', 'named']),
  name: text,
  valueHint: text,
  isRepeated: optional(z.boolean()),
  variables,
});

export const remoteSchema = z.object({
  type: z.enum(['streamable-http', 'sse']),
  url: z.string(),
  headers: listOf(pair),
  variables,
});

export const packageSchema = z.object({
  registryType: z.string(),
  registryBaseUrl: text,
  identifier: z.string(),
  version: text,
  runtimeHint: text,
  transport: z.discriminatedUnion('type', [z.object({ type: z.literal('stdio') }), remoteSchema]),
  runtimeArguments: listOf(argument),
  packageArguments: listOf(argument),
  environmentVariables: listOf(pair),
});

const standing = z.object({ status: text, statusMessage: text, updatedAt: text, isLatest: optional(z.boolean()) });

/** Its packages and remotes are read one by one, so that a faulty one spoils no other. */
export const responseSchema = z.object({
  server: z.object({
    name: z.string().min(1),
    version: z.string().min(1),
    title: text,
    description: text,
    websiteUrl: text,
    repository: optional(z.object({ url: text })),
    packages: listOf(z.looseObject({})),
    remotes: listOf(z.looseObject({})),
  }),
  _meta: optional(z.object({ 'io.modelcontextprotocol.registry/official': optional(standing) })),
});

export const listSchema = z.object({
  servers: z.array(z.unknown()).nullable(),
  metadata: optional(z.object({ nextCursor: text })),
});

export type Input = z.output<typeof input>;
export type Pair = z.output<typeof pair>;
export type Argument = z.output<typeof argument>;
export type Remote = z.output<typeof remoteSchema>;
export type Package = z.output<typeof packageSchema>;
export type Published = z.output<typeof responseSchema>;

export function firstFault({ issues: [issue] }: z.ZodError): string {
  return [issue?.path.join('.'), issue?.message].filter(Boolean).join(': ');
}
