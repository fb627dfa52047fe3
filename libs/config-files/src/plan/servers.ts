import { isDeepStrictEqual } from 'node:util';
import { groupSchema, type Group } from '@toolway/groups';
import { serverSchema, type Server } from '@toolway/servers';
import type { GroupFields, ServerFields } from '../applied-content.ts';
import type { DeclaredGroup, DeclaredServer } from '../declarations.ts';
import type { Inputs } from './plan-inputs.ts';
import { reconcile, unlessEdited, type Outcome } from './reconcile.ts';
import { lookUp, type Ids } from './references.ts';

export function planServers(inputs: Inputs): Outcome<ServerFields, Server> {
  const { declared, previous, stored } = inputs;
  return reconcile<DeclaredServer, ServerFields, Server>(
    {
      noun: 'server',
      schema: serverSchema,
      uniqueOf: ({ name }) => name,
      resolve: ({ value: { audience, ...fields } }) => fields,
      refusal: unlessEdited,
      amend(merged, { base, next, current }) {
        // Fields of one connection make no sense in an unrelated one, and may be its secrets.
        const isRelated = base && (next.connection.type === 'stdio') === (current.connection.type === 'stdio');
        const isReplaced = !isRelated && !isDeepStrictEqual(base?.connection, next.connection);
        // An override with nothing left to say would still shield its tool from another's `alsoMatches`.
        const tools = Object.entries(merged.tools ?? {}).filter(
          ([tool, { enabled, description }]) =>
            enabled === false ||
            description !== undefined ||
            Object.hasOwn(next.tools ?? {}, tool) ||
            !Object.hasOwn(base?.tools ?? {}, tool),
        );
        return {
          ...merged,
          connection: isReplaced ? next.connection : merged.connection,
          instances: isReplaced ? next.instances : merged.instances,
          tools: Object.fromEntries(tools),
        };
      },
    },
    { section: declared.servers, previous: previous.servers, stored: stored.servers },
    inputs,
  );
}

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
