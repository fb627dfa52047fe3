import { descriptionSchema, labelSchema, nameSchema, tagsSchema } from '@toolway/servers';
import { modeSchema } from '@toolway/settings';
import { z } from 'zod';

/** By the server's own names. An empty list selects none. */
const selectorSchema = z.union([z.literal('all'), z.array(z.string())]).default('all');

const selection = {
  /** A name may be a pattern, in which `*` stands for any text. */
  tools: selectorSchema,
  /** Names and patterns of tools that are left out, whatever selects them. */
  exceptTools: z.array(z.string()).default([]),
  /** Only the tools that say they change nothing, or of which an admin says so. */
  readOnly: z.boolean().default(false),
  prompts: selectorSchema,
  /** URIs and URI templates. */
  resources: selectorSchema,
};

/** Makes a member of each server that has all these tags. With none, that is every server. */
const ruleSchema = z.object({ serverTags: tagsSchema, ...selection });

const memberSchema = z.object({
  serverId: z.uuid(),
  /** Replaces the server's name as the prefix of its tools, in this group. */
  alias: labelSchema.optional(),
  ...selection,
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
  /** For the servers that are not in `members`. The first that fits a server counts. */
  rules: z.array(ruleSchema).max(100, 'must be at most 100').default([]),
});

export type Group = z.output<typeof groupSchema>;
export type GroupInput = z.input<typeof groupSchema>;
export type Member = z.output<typeof memberSchema> & {
  /** The place of the rule that has made it. */
  readonly rule?: number;
};
