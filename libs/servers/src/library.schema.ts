import { z } from 'zod';
import { labelSchema } from './names.schema.ts';

const MAX_ITEMS = 1000;
const MAX_TEXT_LENGTH = 2 ** 20;

const text = z.string().max(MAX_TEXT_LENGTH, `must be at most ${MAX_TEXT_LENGTH} characters`);
const described = { title: labelSchema.optional(), description: z.string().max(10_000).optional() };

const listOf = <Item>(item: z.ZodType<Item>, keyOf: (item: Item) => string, noun: string) =>
  z
    .array(item)
    .max(MAX_ITEMS, `must be at most ${MAX_ITEMS}`)
    .refine((items) => new Set(items.map(keyOf)).size === items.length, `has a ${noun} twice`)
    .default([]);

export const promptSchema = z.object({
  name: labelSchema,
  ...described,
  /** `{{name}}` stands for an argument. */
  template: text,
  arguments: listOf(
    z.object({ name: labelSchema, ...described, required: z.boolean().default(false) }),
    ({ name }) => name,
    'name',
  ),
});

export const resourceSchema = z.object({
  uri: z
    .string()
    .max(2000)
    .regex(/^[a-z][a-z\d+.-]*:[^\s\p{Cc}]+$/iu, 'must be a URI, such as docs://style-guide'),
  name: labelSchema.optional(),
  ...described,
  mimeType: labelSchema.default('text/plain'),
  content: text,
});

/** The prompts and resources of a server that the hub is itself. */
export const libraryShape = {
  prompts: listOf(promptSchema, ({ name }) => name, 'name'),
  resources: listOf(resourceSchema, ({ uri }) => uri, 'URI'),
};

export type LibraryPrompt = z.output<typeof promptSchema>;
export type LibraryResource = z.output<typeof resourceSchema>;
