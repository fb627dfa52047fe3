import { PERMISSIONS, ROLES, timeSchema } from '@toolway/access';
import { z } from 'zod';
import { passwordSchema } from '../passwords.ts';
import { identitySchema } from '../user.schema.ts';

const attempt = z.string().max(1000);

export const credentialsSchema = z.object({ username: attempt, password: attempt }).meta({ id: 'LoginRequest' });
export const refreshSchema = z.object({ refreshToken: attempt }).meta({ id: 'RefreshRequest' });
export const passwordChangeSchema = z
  .object({ currentPassword: attempt, newPassword: passwordSchema })
  .meta({ id: 'PasswordChange' });

export const signInSchema = z
  .object({
    token: z.string().describe('Send it as `Authorization: Bearer <token>`.'),
    expiresAt: timeSchema,
    refreshToken: z.string().describe('Gives a new pair, once.'),
    refreshExpiresAt: timeSchema,
  })
  .meta({ id: 'SignIn' });

export const accountSchema = z
  .object({
    userId: z.string(),
    username: z.string(),
    role: z.enum(ROLES),
    permissions: z.array(z.enum(PERMISSIONS)),
    hasPassword: z.boolean(),
    identity: identitySchema.nullable().describe('Who the user is at the provider of single sign-on.'),
  })
  .meta({ id: 'Account' });

export type Credentials = z.output<typeof credentialsSchema>;
export type PasswordChange = z.output<typeof passwordChangeSchema>;
export type SignIn = z.output<typeof signInSchema>;
