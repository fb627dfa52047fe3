import { grantSchema } from '@toolway/access';
import { descriptionSchema, labelSchema } from '@toolway/servers';
import { z } from 'zod';

export const teamSchema = z.object({
  id: z.uuid(),
  name: labelSchema,
  description: descriptionSchema,
  /** One whose user was deleted means nothing; ids are never used again. */
  memberIds: z.array(z.uuid()).default([]),
  /** Each member has it besides their own. */
  grant: grantSchema.prefault({}),
});

export type Team = z.output<typeof teamSchema>;
export type TeamInput = z.input<typeof teamSchema>;
