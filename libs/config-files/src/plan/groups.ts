import { groupSchema, type Group } from '@toolway/groups';
import type { GroupFields } from '../applied-content.ts';
import type { DeclaredGroup } from '../declarations.ts';
import type { Inputs } from './plan-inputs.ts';
import { reconcile, unlessEdited, type Outcome } from './reconcile.ts';
import { lookUp, type Ids } from './references.ts';

export function planGroups(inputs: Inputs, serverIds: Ids['server']): Outcome<GroupFields, Group> {
  const { declared, previous, stored, findings } = inputs;
  return reconcile<DeclaredGroup, GroupFields, Group>(
    {
      noun: 'group',
      schema: groupSchema,
      uniqueOf: ({ name }) => name,
      idOf: ({ id }) => id,
      resolve(entry) {
        const { id, members, ...fields } = entry.value;
        const known = members.flatMap(({ server, ...member }) =>
          lookUp(serverIds, 'server', server, entry, findings).map((serverId) => ({ serverId, ...member })),
        );
        return { ...fields, members: known };
      },
      refusal: unlessEdited,
    },
    { section: declared.groups, previous: previous.groups, stored: stored.groups },
    inputs,
  );
}
