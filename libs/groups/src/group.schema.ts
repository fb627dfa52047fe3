import { descriptionSchema, labelSchema, nameSchema, tagsSchema } from '@toolway/servers';
import { modeSchema } from '@toolway/settings';
import { z } from 'zod';

/** By the server's own names. An empty list selects none. */
const selectorSchema = z.union([z.literal('all'), z.array(z.string())]).default('all');

const memberSchema = z.object({
  serverId: z.uuid(),
  /** Replaces the server's name as the prefix of its tools, in this group. */
  alias: labelSchema.optional(),
  tools: selectorSchema,
  prompts: selectorSchema,
  /** URIs and URI templates. */
  resources: selectorSchema,
  /** Calls through this group, or by a grant of it, go only to instances that have these. */
  tags: tagsSchema,
  /** Listed beside the meta-tools, in the modes `smart` and `browse`. */
  pinnedTools: z.array(z.string()).default([]),
});

export const groupSchema = z.object({
  /** Any text, since a file may bring its own id, and clients have it in their addresses. */
  id: nameSchema,
  name: nameSchema,
  description: descriptionSchema,
  mode: modeSchema.default('all'),
  members: z
    .array(memberSchema)
    .refine(
      (members) => new Set(members.map(({ serverId }) => serverId)).size === members.length,
      'lists a server twice',
    )
    .default([]),
});

export type Group = z.output<typeof groupSchema>;
export type GroupInput = z.input<typeof groupSchema>;
export type Member = z.output<typeof memberSchema>;
