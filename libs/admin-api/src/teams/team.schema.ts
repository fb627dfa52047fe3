import { teamSchema } from '@toolway/auth';
import { listQuery, pageSchema, patchOf } from '@toolway/rest';
import { z } from 'zod';
import { grantFormSchema } from '../editing/grant-form.ts';
import { refSchema, stampShape } from '../editing/schemas.ts';

export const teamFormSchema = teamSchema
  .pick({ name: true, description: true })
  .extend({
    members: z.array(refSchema).default([]).describe('Usernames or ids.'),
    providerGroups: teamSchema.shape.providerGroups.describe("The identity provider's groups whose users are members."),
    grant: grantFormSchema.prefault({}),
  })
  .meta({ id: 'TeamForm' });
export const teamPutSchema = teamFormSchema
  .partial({ name: true })
  .extend({
    members: z
      .array(refSchema)
      .optional()
      .describe('Usernames or ids. Left out, none, but a team that has `providerGroups` keeps its own.'),
  })
  .meta({ id: 'TeamPut' });
export const teamPatchSchema = patchOf(teamFormSchema).meta({ id: 'TeamPatch' });

export const shownTeamSchema = teamFormSchema.extend(stampShape).meta({ id: 'Team' });
export const teamPageSchema = pageSchema(shownTeamSchema, 'TeamPage');
export const teamsQuery = listQuery('name');

export type TeamForm = z.output<typeof teamFormSchema>;
export type ShownTeam = z.output<typeof shownTeamSchema>;
