import { callLimitsSchema, grantSchema, timeSchema } from '@toolway/access';
import { labelSchema } from '@toolway/servers';
import { z } from 'zod';
import { tokenHashSchema } from './tokens.ts';

export const keySchema = z.object({
  id: z.uuid(),
  name: labelSchema,
  tokenHash: tokenHashSchema,
  /** How its token begins, if the hub made it. */
  tokenPrefix: z.string().nullable().default(null),
  /** The token that it had before it was rotated, and until when that still counts. */
  previous: z.object({ tokenHash: tokenHashSchema, expiresAt: timeSchema }).nullable().default(null),
  enabled: z.boolean().default(true),
  expiresAt: timeSchema.nullable().default(null),
  /** A key with no owner is a service key. */
  ownerId: z.uuid().nullable().default(null),
  grant: grantSchema.prefault({}),
  limits: callLimitsSchema,
});

export type Key = z.output<typeof keySchema>;
export type KeyInput = z.input<typeof keySchema>;
