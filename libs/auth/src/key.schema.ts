import { grantSchema } from '@toolway/access';
import { labelSchema } from '@toolway/servers';
import { z } from 'zod';

export const keySchema = z.object({
  id: z.uuid(),
  name: labelSchema,
  /** From `hashToken`. The token itself is never stored. */
  tokenHash: z.string().length(43),
  enabled: z.boolean().default(true),
  /** A key with no owner is a service key. */
  ownerId: z.uuid().nullable().default(null),
  grant: grantSchema.prefault({}),
});

export type Key = z.output<typeof keySchema>;
export type KeyInput = z.input<typeof keySchema>;
