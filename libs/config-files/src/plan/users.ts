import { isDeepStrictEqual } from 'node:util';
import { keyOfIdentity, teamSchema, userSchema, type Team, type User } from '@toolway/auth';
import type { Server } from '@toolway/servers';
import type { ServerFields, TeamFields, UserFields } from '../applied-content.ts';
import type { DeclaredTeam, DeclaredUser } from '../declarations.ts';
import type { Inputs } from './plan-inputs.ts';
import { reconcile, unlessEdited, type Outcome, type Versions } from './reconcile.ts';
import { grantOf, lookUp, type Ids } from './references.ts';

type UserVersions = Versions<DeclaredUser, UserFields, User>;

function passwordOf(merged: UserFields, { entry, base, next, current }: UserVersions, { declared, findings }: Inputs) {
  if (declared.isExport && !next.passwordHash) return current.passwordHash;
  const wasChanged = current.passwordHash !== null && current.passwordHash !== base?.passwordHash;
  if (!wasChanged || merged.passwordHash === current.passwordHash) return merged.passwordHash;
  if (next.passwordHash) findings.note(entry.place, `"${entry.name}" keeps the password that was set in the hub.`);
  return current.passwordHash;
}

/** Issuer and subject are one value: half of each would be somebody else. */
function identityOf({ entry, base, next, current }: UserVersions, { replaces, findings }: Inputs) {
  // An export from before the link must not undo it, or that person would come back as a new user.
  if (replaces) return next.identity ?? current.identity;
  if (isDeepStrictEqual(base?.identity, next.identity)) return current.identity;
  if (current.identity === null || isDeepStrictEqual(current.identity, base?.identity)) return next.identity;
  if (next.identity && !isDeepStrictEqual(next.identity, current.identity)) {
    findings.note(entry.place, `"${entry.name}" keeps the identity that was linked in the hub.`);
  }
  return current.identity;
}

/** A file that stops stating a role leaves it to single sign-on, if that has given another since. */
function roleOf(merged: UserFields, { base, next, current }: UserVersions, { replaces }: Inputs) {
  const isTheirs = !replaces && current.identity !== null && next.role === undefined && current.role !== base?.role;
  return isTheirs ? current.role : merged.role;
}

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
      alsoUnique: { noun: 'identity', of: ({ identity }) => (identity ? keyOfIdentity(identity) : undefined) },
      resolve(entry, base) {
        const { reach, ...value } = entry.value;
        const stated = reach && grantOf(reach, ids, entry, findings);
        if (value.role === 'admin') return { ...value, grant: stated };
        const kept = base?.grant?.serverIds?.filter((id) => held.has(id)) ?? [];
        const visible = [...forEveryone, ...(byOwner.get(value.username) ?? []), ...kept].sort();
        return { ...value, grant: { ...stated, serverIds: [...new Set([...(stated?.serverIds ?? []), ...visible])] } };
      },
      refusal: (_next, base) => base && 'was deleted from the hub, and is not brought back',
      amend: (merged, versions) => ({
        ...merged,
        passwordHash: passwordOf(merged, versions, inputs),
        identity: identityOf(versions, inputs),
        role: roleOf(merged, versions, inputs),
      }),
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
