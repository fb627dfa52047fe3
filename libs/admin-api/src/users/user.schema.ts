import { ROLES, timeSchema } from '@toolway/access';
import { passwordSchema, userSchema } from '@toolway/auth';
import { flag, listQuery, pageSchema, patchOf, queryText } from '@toolway/rest';
import { z } from 'zod';
import { grantFormSchema } from '../editing/grant-form.ts';
import { stampShape } from '../editing/schemas.ts';

const fields = userSchema.pick({ username: true, email: true, role: true, enabled: true, limits: true }).extend({
  identity: userSchema.shape.identity.describe('Who they are at the provider of single sign-on.'),
  grant: grantFormSchema.prefault({}),
});

export const userFormSchema = fields
  .extend({
    identity: userSchema.shape.identity
      .unwrap()
      .optional()
      .describe('Who they are at the provider of single sign-on. Left out, it stays as it is; null removes it.'),
    password: passwordSchema
      .optional()
      .describe('Left out, it stays as it is. Without one, the user can sign in only by single sign-on.'),
  })
  .meta({ id: 'UserForm' });
export const userPutSchema = userFormSchema.partial({ username: true }).meta({ id: 'UserPut' });
export const userPatchSchema = patchOf(userFormSchema).meta({ id: 'UserPatch' });

export const shownUserSchema = fields
  .extend({
    ...stampShape,
    hasPassword: z.boolean(),
    teams: z.array(z.string()).describe("A team's `members` sets them."),
    lastSignInAt: timeSchema.nullable(),
  })
  .meta({ id: 'User' });
export const userPageSchema = pageSchema(shownUserSchema, 'UserPage');

export const usersQuery = listQuery('username', 'role', 'lastSignInAt').extend({
  role: z.enum(ROLES).optional(),
  enabled: flag.optional(),
  team: queryText.optional(),
});

export type UserForm = z.output<typeof userFormSchema>;
export type ShownUser = z.output<typeof shownUserSchema>;
export type UsersQuery = z.output<typeof usersQuery>;
