import { callLimitsSchema, grantSchema, ROLES } from '@toolway/access';
import { labelSchema } from '@toolway/servers';
import { z } from 'zod';

export const passwordHashSchema = z.string().regex(/^\$2[aby]\$\d\d\$[./A-Za-z\d]{53}$/, 'is not a bcrypt hash');

/** Who a user is at an identity provider. An e-mail address is not, since it can pass to someone else. */
export const identitySchema = z.object({
  issuer: z.url({ protocol: /^https?$/ }).max(1000),
  subject: z.string().regex(/^[^\p{Cc}\p{Cs}]{1,255}$/u, 'must be 1 to 255 characters, on one line'),
});

export type Identity = z.output<typeof identitySchema>;

export const userSchema = z.object({
  id: z.uuid(),
  username: labelSchema,
  email: labelSchema.nullable().default(null),
  /** With neither this nor an identity, the user cannot sign in. */
  passwordHash: passwordHashSchema.nullable().default(null),
  identity: identitySchema.nullable().default(null),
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
  user.role === 'admin' && user.enabled && (user.passwordHash ?? user.identity) !== null;

export const keyOfIdentity = ({ issuer, subject }: Identity): string => `${issuer} ${subject}`;
