import { isDeepStrictEqual } from 'node:util';
import type { Grant } from '@toolway/access';
import { keySchema, userSchema, type Key, type User } from '@toolway/auth';
import { groupSchema, type Group } from '@toolway/groups';
import { serverSchema, type Server } from '@toolway/servers';
import { DEFAULT_SETTINGS, type SettingKey, type Settings } from '@toolway/settings';
import type { AppliedContent, GroupFields, KeyFields, ServerFields, UserFields } from './applied-content.ts';
import type { Declarations, DeclaredGroup, DeclaredKey, DeclaredServer, DeclaredUser, Entry } from './declarations.ts';
import type { Findings } from './findings.ts';
import { reconcile, type Outcome } from './reconcile.ts';

export interface Stored {
  servers: Server[];
  groups: Group[];
  users: User[];
  keys: Key[];
}

export interface Inputs {
  declared: Declarations;
  previous: AppliedContent;
  stored: Stored;
  findings: Findings;
}

export interface Plan {
  servers: Outcome<ServerFields, Server>;
  groups: Outcome<GroupFields, Group>;
  users: Outcome<UserFields, User>;
  keys: Outcome<KeyFields, Key>;
  revokedTokens: string[];
  settings: { patch: Partial<Settings>; applied: Partial<Settings>; inherited: AppliedContent['inheritedSettings'] };
}

/** Ids by the names that a file may use. */
interface Ids {
  server: Map<string, string>;
  group: Map<string, string>;
}

/** Works out all that a file changes, and writes nothing. */
export function plan(inputs: Inputs): Plan {
  const servers = planServers(inputs);
  const serverIds = idsByName(servers, ({ name }) => name);
  const groups = planGroups(inputs, serverIds);
  const groupIds = idsByName(groups, ({ name }) => name);
  for (const id of groups.stored.keys()) if (!groupIds.has(id)) groupIds.set(id, id);
  const ids = { server: serverIds, group: groupIds };
  const users = planUsers(inputs, servers);
  const revoked = revokedTokens(inputs);
  const keys = planKeys(inputs, ids, users, revoked);
  return { servers, groups, users, keys, revokedTokens: [...revoked], settings: planSettings(inputs, ids) };
}

/** A name in the file means the file's own entry, even after that was renamed elsewhere. */
function idsByName<Definition>({ stored, applied }: Outcome<unknown, Definition>, nameOf: (one: Definition) => string) {
  const own = applied.map(({ name, id }) => [name, id] as const);
  return new Map([...[...stored].map(([id, one]) => [nameOf(one), id] as const), ...own]);
}

const unlessEdited = (next: object, base: object | undefined): string | undefined =>
  isDeepStrictEqual(base, next) ? 'was deleted from the hub, and stays so until its entry is edited' : undefined;

function lookUp(
  ids: Map<string, string>,
  noun: string,
  name: string,
  from: Entry<unknown>,
  findings: Findings,
): string[] {
  const id = ids.get(name);
  if (id !== undefined) return [id];
  findings.note(from.place, `"${from.name}" lists the ${noun} ${JSON.stringify(name)}, which does not exist.`);
  return [];
}

function planServers({ declared, previous, stored, findings }: Inputs): Plan['servers'] {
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
    findings,
  );
}

function planGroups({ declared, previous, stored, findings }: Inputs, serverIds: Ids['server']): Plan['groups'] {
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
    findings,
  );
}

function planUsers({ declared, previous, stored, findings }: Inputs, servers: Plan['servers']): Plan['users'] {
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
      resolve({ value }, base) {
        if (value.role === 'admin') return value;
        const kept = base?.grant?.serverIds?.filter((id) => held.has(id)) ?? [];
        return {
          ...value,
          grant: { serverIds: [...forEveryone, ...(byOwner.get(value.username) ?? []), ...kept].sort() },
        };
      },
      refusal: (_next, base) => base && 'was deleted from the hub, and is not brought back',
      amend(merged, { entry, base, next, current }) {
        const wasChanged = current.passwordHash !== null && current.passwordHash !== base?.passwordHash;
        if (!wasChanged || merged.passwordHash === current.passwordHash) return merged;
        if (next.passwordHash)
          findings.note(entry.place, `"${entry.name}" keeps the password that was set in the hub.`);
        return { ...merged, passwordHash: current.passwordHash };
      },
    },
    { section: declared.users, previous: previous.users, stored: stored.users },
    findings,
  );
}

/** Outlasts the key's entry, so that neither `enabled` nor taking the entry out and putting it back revives it. */
function revokedTokens({ previous, stored }: Inputs): Set<string> {
  const revoked = new Set(previous.revokedTokens);
  const isEnabled = new Map(stored.keys.map(({ tokenHash, enabled }) => [tokenHash, enabled]));
  for (const { fields } of previous.keys) {
    const enabled = isEnabled.get(fields.tokenHash);
    if (enabled === undefined || (!enabled && fields.enabled !== false)) revoked.add(fields.tokenHash);
  }
  for (const tokenHash of revoked) if (isEnabled.get(tokenHash)) revoked.delete(tokenHash);
  return revoked;
}

function planKeys(
  { declared, previous, stored, findings }: Inputs,
  ids: Ids,
  users: Plan['users'],
  revoked: Set<string>,
): Plan['keys'] {
  const userIds = idsByName(users, ({ username }) => username);
  const orphans = new Set(
    stored.keys.filter(({ ownerId }) => ownerId !== null && !users.stored.has(ownerId)).map(({ id }) => id),
  );

  const outcome = reconcile<DeclaredKey, KeyFields, Key>(
    {
      noun: 'key',
      schema: keySchema,
      uniqueOf: ({ tokenHash }) => tokenHash,
      resolve(entry) {
        const { owner, reach, ...fields } = entry.value;
        const ownerId = owner === undefined ? null : userIds.get(owner);
        if (ownerId === undefined || (ownerId !== null && !users.stored.has(ownerId))) {
          findings.problem(
            entry.place,
            `The key "${entry.name}" is skipped: its owner ${JSON.stringify(owner)} is not a user.`,
          );
          return undefined;
        }
        const grant = {
          all: reach.all,
          groupIds: reach.groups.flatMap((name) => lookUp(ids.group, 'group', name, entry, findings)),
          serverIds: reach.servers.flatMap((name) => lookUp(ids.server, 'server', name, entry, findings)),
        };
        return { ...fields, ownerId, grant };
      },
      refusal: ({ tokenHash }) => (revoked.has(tokenHash) ? 'was revoked in the hub; give it a new token' : undefined),
      amend(merged, { entry, base, current }) {
        if (current.enabled || merged.enabled === false || (base && !revoked.has(base.tokenHash))) return merged;
        findings.note(entry.place, `The key "${entry.name}" was disabled in the hub, and stays so.`);
        return { ...merged, enabled: false };
      },
    },
    {
      section: declared.keys,
      previous: previous.keys.filter(({ id }) => !orphans.has(id)),
      stored: stored.keys.filter(({ id }) => !orphans.has(id)),
    },
    findings,
  );
  // The database would delete these with their owners, but leave no audit entry.
  return { ...outcome, remove: [...outcome.remove, ...orphans] };
}

function planSettings({ declared, previous }: Inputs, ids: Ids): Plan['settings'] {
  const { values, held } = declared.settings;
  const base = new Map(Object.entries(previous.settings) as [SettingKey, unknown][]);
  const next = new Map([...[...base].filter(([key]) => held.has(key)), ...values]);

  const grant = values.get('routing.anonymousGrant') as Grant | undefined;
  if (grant) {
    next.set('routing.anonymousGrant', {
      ...grant,
      groupIds: grant.groupIds.map((name) => ids.group.get(name) ?? name),
      serverIds: grant.serverIds.map((name) => ids.server.get(name) ?? name),
    });
  }
  // A later release may have applied settings that this one does not know.
  const keys = Object.keys(DEFAULT_SETTINGS) as SettingKey[];
  const changed = keys.filter((key) => !isDeepStrictEqual(base.get(key), next.get(key)));
  const inherited = Object.entries(previous.inheritedSettings).filter(([key]) => !next.has(key as SettingKey));
  return {
    patch: Object.fromEntries(changed.map((key) => [key, next.get(key)])),
    applied: Object.fromEntries(next),
    inherited: Object.fromEntries(inherited),
  };
}
