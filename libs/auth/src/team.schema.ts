import { grantSchema } from '@toolway/access';
import { descriptionSchema, labelSchema } from '@toolway/servers';
import { z } from 'zod';

export const teamSchema = z.object({
  id: z.uuid(),
  name: labelSchema,
  description: descriptionSchema,
  /** One whose user was deleted means nothing; ids are never used again. */
  memberIds: z.array(z.uuid()).default([]),
  /** With any, the identity provider says which of its users are members: those in one of these groups of its own. */
  providerGroups: z.array(z.string().trim().min(1, 'must not be empty').max(1000)).max(1000).default([]),
  /** Each member has it besides their own. */
  grant: grantSchema.prefault({}),
});

export type Team = z.output<typeof teamSchema>;
export type TeamInput = z.input<typeof teamSchema>;

/** Whether someone in these groups of the provider is a member. Nothing for a team that is kept by hand. */
export const admits = ({ providerGroups }: Team, groups: ReadonlySet<string>): boolean | undefined =>
  providerGroups.length === 0 ? undefined : providerGroups.some((group) => groups.has(group));
