import { NAMED_KINDS } from '@toolway/catalog';
import { flag, queryText } from '@toolway/rest';
import { z } from 'zod';
import { catalogQuery } from '../catalog/catalog.schema.ts';
import { endpointField } from '../catalog/viewer.ts';
import { refSchema } from '../editing/schemas.ts';
import { groupPatchSchema, shownGroupSchema } from '../groups/group.schema.ts';
import { keyPatchSchema, shownKeySchema } from '../keys/key.schema.ts';
import { serverPatchSchema, shownServerSchema } from '../servers/server.schema.ts';
import { teamPatchSchema, shownTeamSchema } from '../teams/team.schema.ts';
import { userPatchSchema, shownUserSchema } from '../users/user.schema.ts';

const subject = {
  key: queryText.optional().describe('Give one of `key`, `user` and `anonymous`.'),
  user: queryText.optional(),
  anonymous: flag.optional(),
};

export const viewQuery = catalogQuery.extend(subject);

export const explainQuery = z.object({
  ...subject,
  endpoint: endpointField,
  kind: z.enum(NAMED_KINDS).default('tools'),
  name: queryText.min(1).describe('As a client would name it.'),
});

const CHECKS = [
  'credential',
  'name',
  'server',
  'item',
  'review',
  'endpoint',
  'key-grant',
  'user-grant',
  'anonymous-grant',
  'role',
  'limit',
  'instance',
] as const;

const waySchema = z.object({
  by: z.enum(['admin', 'all', 'group', 'server']),
  name: z.string().optional().describe('Of the group or server.'),
  team: z.string().optional().describe('The team that has the grant, if it is not their own.'),
});

export const explanationSchema = z
  .object({
    allowed: z.boolean().describe('Whether a call would be let through to its server.'),
    reason: z.string().describe('The first check that fails, if one does.'),
    checks: z.array(
      z.object({
        check: z.enum(CHECKS),
        passed: z.boolean(),
        detail: z.string(),
        ways: z.array(waySchema).optional().describe('Of the check of a grant: each way in which it holds.'),
        rule: z.int().optional().describe("Of the check of the endpoint: the place of the group's rule that decides."),
        barredBy: z
          .enum(['selector', 'exceptTools', 'readOnly'])
          .optional()
          .describe("Of the check of the endpoint: what in the group's member or rule leaves it out."),
      }),
    ),
  })
  .meta({ id: 'Explanation' });

const changeTo = <Kind extends string>(kind: Kind, patch: typeof groupPatchSchema) =>
  z.object({
    kind: z.literal(kind),
    action: z.enum(['create', 'replace', 'update', 'delete']),
    ref: refSchema.optional().describe('The id or name, for all but `create`.'),
    body: patch.optional().describe('What the real request would send.'),
  });

export const previewRequestSchema = z
  .discriminatedUnion('kind', [
    changeTo('group', groupPatchSchema),
    changeTo('key', keyPatchSchema),
    changeTo('team', teamPatchSchema),
    changeTo('user', userPatchSchema),
    changeTo('server', serverPatchSchema),
  ])
  .meta({ id: 'PreviewRequest' });

/** An item that was read can be previewed as it is, as it can be saved. */
export const READ_BACK_FIELDS = [shownGroupSchema, shownKeySchema, shownTeamSchema, shownUserSchema, shownServerSchema]
  .flatMap(({ shape }) => Object.keys(shape))
  .map((field) => `body.${field}`);

const tools = z.array(z.object({ server: z.string(), tool: z.string() }));

export const previewSchema = z
  .object({
    effects: z.array(
      z.object({
        endpoint: z.string().describe('Empty for what they reach at all, or the group that is changed.'),
        principals: z.array(
          z.object({
            kind: z.enum(['key', 'client', 'user', 'local', 'anonymous']),
            id: z.string(),
            name: z.string(),
            owner: z.string().optional().describe('Of a key that has one.'),
          }),
        ),
        gained: tools,
        lost: tools,
      }),
    ),
  })
  .meta({ id: 'Preview' });

export type Subject = Pick<z.output<typeof viewQuery>, keyof typeof subject>;
export type ViewQuery = z.output<typeof viewQuery>;
export type ExplainQuery = z.output<typeof explainQuery>;
export type Explanation = z.output<typeof explanationSchema>;
export type PreviewRequest = z.output<typeof previewRequestSchema>;
export type Effect = z.output<typeof previewSchema>['effects'][number];
