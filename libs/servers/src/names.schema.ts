import { z } from 'zod';

/** One line of text that names something. */
export const labelSchema = z
  .string()
  .min(1, 'must not be empty')
  .max(200, 'must be at most 200 characters')
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'must not contain control characters');

/** The name of a server or group, which is also its place in an endpoint's path. */
export const nameSchema = labelSchema
  .refine((name) => !name.startsWith('$'), 'must not start with "$", which is reserved')
  .refine((name) => name === name.trim(), 'must not start or end with a space')
  .refine((name) => !/^\/|\/$/.test(name), 'must not start or end with "/"')
  .refine((name) => !/^\.\.?$/.test(name), 'must not be "." or "..", which no URL can hold');

export const descriptionSchema = z
  .string()
  .regex(/^[^\0\p{Cs}]*$/u, 'must be text with no NUL character')
  .default('');

export const tagsSchema = z.record(z.string(), z.string()).default({});

export type Tags = Readonly<z.output<typeof tagsSchema>>;

export const hasTags = (tags: Tags, wanted: readonly (readonly [name: string, value: string])[]): boolean =>
  wanted.every(([name, value]) => tags[name] === value);
