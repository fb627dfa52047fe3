import { timeSchema } from '@toolway/access';
import { HINT_KINDS, REVIEWED_KINDS, VERSION_STATES } from '@toolway/catalog';
import { flag, listQuery, pageSchema, queryText } from '@toolway/rest';
import { z } from 'zod';

const MAX_DECIDED_AT_ONCE = 10_000;

const hintSchema = z
  .object({
    kind: z.enum(HINT_KINDS),
    field: z.string(),
    detail: z.string().describe('The place in the text, or the other tool.'),
  })
  .meta({ id: 'Hint' });

const versionSchema = z
  .object({
    id: z.string().describe('Stands for exactly this wording.'),
    server: z.string(),
    kind: z.enum(REVIEWED_KINDS),
    name: z.string().describe("The server's own. Empty for its introduction: its instructions, name and description."),
    state: z.enum(VERSION_STATES),
    isCurrent: z.boolean().describe('The server offers it now.'),
    isHeld: z.boolean().describe('It is kept from clients.'),
    isNew: z.boolean().describe('No other wording of it has been accepted or approved.'),
    seenAt: timeSchema,
    decidedBy: z.string().nullable(),
    decidedAt: timeSchema.nullable(),
    hints: z.array(hintSchema).describe('What deserves a second look. None is no guarantee.'),
  })
  .meta({ id: 'Version' });
export const versionPageSchema = pageSchema(versionSchema, 'VersionPage');

export const versionDetailSchema = versionSchema
  .extend({
    definition: z.record(z.string(), z.unknown()),
    comparedWith: z.string().nullable().describe('The id of the wording that was in force before it.'),
    differences: z
      .array(
        z.object({
          field: z.string(),
          parts: z.array(z.object({ change: z.enum(['same', 'added', 'removed']), text: z.string() })),
        }),
      )
      .describe('An invisible character is written as its code point.'),
  })
  .meta({ id: 'VersionDetail' });

export const versionsQuery = listQuery('-seenAt', 'name').extend({
  server: queryText.optional(),
  kind: z.enum(REVIEWED_KINDS).optional(),
  name: queryText.optional(),
  state: z.enum(VERSION_STATES).optional(),
  waiting: flag.optional().describe('Whether it is current, undecided, and of a server that is flagged or held.'),
});

export const decisionSchema = z
  .object({
    ids: z
      .array(z.string())
      .min(1, 'must not be empty')
      .max(MAX_DECIDED_AT_ONCE, `must be at most ${MAX_DECIDED_AT_ONCE}`),
  })
  .meta({ id: 'VersionIds' });

export type ShownVersion = z.output<typeof versionSchema>;
export type VersionDetail = z.output<typeof versionDetailSchema>;
export type VersionsQuery = z.output<typeof versionsQuery>;
