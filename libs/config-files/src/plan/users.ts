import { teamSchema, userSchema, type Team, type User } from '@toolway/auth';
import type { Server } from '@toolway/servers';
import type { ServerFields, TeamFields, UserFields } from '../applied-content.ts';
import type { DeclaredTeam, DeclaredUser } from '../declarations.ts';
import type { Inputs } from './plan-inputs.ts';
import { reconcile, unlessEdited, type Outcome } from './reconcile.ts';
import { grantOf, lookUp, type Ids } from './references.ts';

export function planUsers(inputs: Inputs, ids: Ids, servers: Outcome<ServerFields, Server>): Outcome<UserFields, User> {
  const { declared, previous, stored, findings } = inputs;
  const audiences = new Map(declared.servers.entries.map(({ key, value }) => [key, value.audience]));
  const forEveryone: string[] = [];
  const byOwner = new Map<string, string[]>();
  /** Servers whose entry could not be read: those who had them keep them. */
  const held = new Set<string>();
  for (const { key, id } of servers.applied) {
    const audience = audiences.get(key);
    if (!audience) held.add(id);
    else if (audience.everyone) forEveryone.push(id);
    else if (audience.owner !== undefined) {
      const owned = byOwner.get(audience.owner);
      if (owned) owned.push(id);
      else byOwner.set(audience.owner, [id]);
    }
  }

  return reconcile<DeclaredUser, UserFields, User>(
    {
      noun: 'user',
      schema: userSchema,
      uniqueOf: ({ username }) => username,
      resolve(entry, base) {
        const { reach, ...value } = entry.value;
        const stated = reach && grantOf(reach, ids, entry, findings);
        if (value.role === 'admin') return { ...value, grant: stated };
        const kept = base?.grant?.serverIds?.filter((id) => held.has(id)) ?? [];
        const visible = [...forEveryone, ...(byOwner.get(value.username) ?? []), ...kept].sort();
        return { ...value, grant: { ...stated, serverIds: [...new Set([...(stated?.serverIds ?? []), ...visible])] } };
      },
      refusal: (_next, base) => base && 'was deleted from the hub, and is not brought back',
      amend(merged, { entry, base, next, current }) {
        if (declared.isExport && !next.passwordHash) return { ...merged, passwordHash: current.passwordHash };
        const wasChanged = current.passwordHash !== null && current.passwordHash !== base?.passwordHash;
        if (!wasChanged || merged.passwordHash === current.passwordHash) return merged;
        if (next.passwordHash)
          findings.note(entry.place, `"${entry.name}" keeps the password that was set in the hub.`);
        return { ...merged, passwordHash: current.passwordHash };
      },
    },
    { section: declared.users, previous: previous.users, stored: stored.users },
    inputs,
  );
}

export function planTeams(inputs: Inputs, ids: Ids, userIds: Map<string, string>): Outcome<TeamFields, Team> {
  const { declared, previous, stored, findings } = inputs;
  return reconcile<DeclaredTeam, TeamFields, Team>(
    {
      noun: 'team',
      schema: teamSchema,
      uniqueOf: ({ name }) => name,
      resolve(entry) {
        const { members, reach, ...fields } = entry.value;
        const memberIds = members.flatMap((name) => lookUp(userIds, 'user', name, entry, findings));
        return { ...fields, memberIds, grant: reach && grantOf(reach, ids, entry, findings) };
      },
      refusal: unlessEdited,
    },
    { section: declared.teams, previous: previous.teams, stored: stored.teams },
    inputs,
  );
}
