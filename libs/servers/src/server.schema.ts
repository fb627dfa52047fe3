import { milliseconds } from '@toolway/settings';
import { z } from 'zod';
import { connectionSchema } from './connection.schema.ts';

/** One line of text that names something. */
export const labelSchema = z
  .string()
  .min(1, 'must not be empty')
  .max(200, 'must be at most 200 characters')
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'must not contain control characters');

/** The name of a server or group, which is also its place in an endpoint's path. */
export const nameSchema = labelSchema
  .refine((name) => !name.startsWith('$'), 'must not start with "$", which is reserved')
  .refine((name) => name === name.trim(), 'must not start or end with a space');

export const descriptionSchema = z
  .string()
  .regex(/^[^\0\p{Cs}]*$/u, 'must be text with no NUL character')
  .default('');

const overrideSchema = z.object({
  enabled: z.boolean().default(true),
  description: z.string().optional(),
  /**
   * A second name that this applies to, unless that name has an override of its own. A file's key `fs-read` may
   * mean the tool `read` of the server `fs` or a tool called `fs-read`, and a deny must hold for either.
   */
  alsoMatches: z.string().optional(),
});

export const serverSchema = z.object({
  id: z.uuid(),
  name: nameSchema,
  description: descriptionSchema,
  enabled: z.boolean().default(true),
  tags: z.record(z.string(), z.string()).default({}),
  connection: connectionSchema,
  options: z
    .object({
      /** For each call; by default the setting `calls.timeoutMs`. */
      timeout: milliseconds.optional(),
      /** Progress starts the timeout again, on a call whose client asked for progress. */
      resetTimeoutOnProgress: z.boolean().default(true),
      /** For each call, whatever its progress and questions. */
      maxTotalTimeout: milliseconds.optional(),
      /** For the handshake, which on a first `npx` or `uvx` run includes the download. */
      startTimeout: milliseconds.default(180_000),
    })
    .prefault({}),
  /** By the server's own name for the tool. */
  tools: z.record(z.string(), overrideSchema).default({}),
  prompts: z.record(z.string(), overrideSchema).default({}),
  /** By URI or URI template. */
  resources: z.record(z.string(), overrideSchema).default({}),
  /** Listed beside the meta-tools wherever the server is, in the modes `smart` and `browse`. */
  pinnedTools: z.array(z.string()).default([]),
});

export type Server = z.output<typeof serverSchema>;
export type ServerInput = z.input<typeof serverSchema>;
export type Override = z.output<typeof overrideSchema>;
