import { ROLES, timeSchema } from '@toolway/access';
import { labelSchema } from '@toolway/servers';
import { z } from 'zod';
import { tokenHashSchema } from './tokens.ts';

/** What a script signs in to the REST API with. */
export const apiTokenSchema = z.object({
  id: z.uuid(),
  name: labelSchema,
  tokenHash: tokenHashSchema,
  tokenPrefix: z.string(),
  ownerId: z.uuid(),
  /** It may do what both this role and its owner's allow. */
  role: z.enum(ROLES),
  expiresAt: timeSchema,
});

export type ApiToken = z.output<typeof apiTokenSchema>;
