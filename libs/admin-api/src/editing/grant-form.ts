import { invalid, type Grant } from '@toolway/access';
import { z } from 'zod';
import type { Configuration } from './configuration.ts';
import { refSchema } from './schemas.ts';

/** A grant as people write it. It is stored by id, so a rename changes no access. */
export const grantFormSchema = z.object({
  all: z.boolean().default(false),
  groups: z.array(refSchema).default([]).describe('Names or ids. It reaches what these groups select.'),
  servers: z.array(refSchema).default([]).describe('Names or ids. It reaches these servers, whole.'),
});

export type GrantForm = z.output<typeof grantFormSchema>;

type Grantable = Pick<Configuration, 'groups' | 'servers'>;

export function grantOf(form: GrantForm, { groups, servers }: Grantable, field = 'grant'): Grant {
  // A patch that adds a list to "all" is meant to narrow it, and would not.
  if (form.all && form.groups.length + form.servers.length > 0) {
    throw invalid([{ field, detail: 'has both "all" and a list. Set "all" to false, or the lists to []' }]);
  }
  return {
    all: form.all,
    groupIds: groups.idsOf(form.groups, `${field}.groups`),
    serverIds: servers.idsOf(form.servers, `${field}.servers`),
  };
}

export const grantFormOf = ({ all, groupIds, serverIds }: Grant, { groups, servers }: Grantable): GrantForm => ({
  all,
  groups: all ? [] : groups.namesOf(groupIds),
  servers: all ? [] : servers.namesOf(serverIds),
});
