import { callLimitsSchema, grantSchema, ROLES } from '@toolway/access';
import { labelSchema } from '@toolway/servers';
import { z } from 'zod';

export const passwordHashSchema = z.string().regex(/^\$2[aby]\$\d\d\$[./A-Za-z\d]{53}$/, 'is not a bcrypt hash');

export const userSchema = z.object({
  id: z.uuid(),
  username: labelSchema,
  email: labelSchema.nullable().default(null),
  /** With none, the user cannot sign in. */
  passwordHash: passwordHashSchema.nullable().default(null),
  role: z.enum(ROLES, `must be one of ${ROLES.join(', ')}`).default('member'),
  enabled: z.boolean().default(true),
  /** With their teams', the most that the user and their keys can reach. An admin reaches everything. */
  grant: grantSchema.prefault({}),
  /** For all their keys together. */
  limits: callLimitsSchema,
});

export type User = z.output<typeof userSchema>;
export type UserInput = z.input<typeof userSchema>;

export const canAdminister = (user: User): boolean =>
  user.role === 'admin' && user.enabled && user.passwordHash !== null;
