import { grantSchema } from '@toolway/access';
import { labelSchema } from '@toolway/servers';
import { z } from 'zod';

export const passwordHashSchema = z.string().regex(/^\$2[aby]\$\d\d\$[./A-Za-z\d]{53}$/, 'is not a bcrypt hash');

export const userSchema = z.object({
  id: z.uuid(),
  username: labelSchema,
  email: labelSchema.nullable().default(null),
  /** With none, the user cannot sign in. */
  passwordHash: passwordHashSchema.nullable().default(null),
  role: z.enum(['admin', 'member']).default('member'),
  enabled: z.boolean().default(true),
  /** The most that a member's keys can reach. An admin's can reach everything. */
  grant: grantSchema.prefault({}),
});

export type User = z.output<typeof userSchema>;
export type UserInput = z.input<typeof userSchema>;
