import { canAdminister, type Key, type Team, type User } from '@toolway/auth';
import type { Group } from '@toolway/groups';
import type { Server } from '@toolway/servers';
import type { GroupFields, KeyFields, ServerFields, TeamFields, UserFields } from '../applied-content.ts';
import type { Inputs, Stored } from './plan-inputs.ts';
import { planGroups } from './groups.ts';
import { planKeys, revokedTokens } from './keys.ts';
import type { Outcome } from './reconcile.ts';
import { idsByName } from './references.ts';
import { planServers } from './servers.ts';
import { planSettings, type SettingsOutcome } from './settings.ts';
import { planTeams, planUsers } from './users.ts';

/** In the order in which they may refer to each other. */
export const SECTIONS = ['servers', 'groups', 'users', 'teams', 'keys'] as const;

export interface Plan {
  servers: Outcome<ServerFields, Server>;
  groups: Outcome<GroupFields, Group>;
  users: Outcome<UserFields, User>;
  teams: Outcome<TeamFields, Team>;
  keys: Outcome<KeyFields, Key>;
  revokedTokens: string[];
  settings: SettingsOutcome;
}

/** Works out all that a file changes, and writes nothing. */
export function plan(inputs: Inputs): Plan {
  const servers = planServers(inputs);
  const serverIds = idsByName(servers, ({ name }) => name);
  const groups = planGroups(inputs, serverIds);
  const groupIds = idsByName(groups, ({ name }) => name);
  for (const id of groups.stored.keys()) if (!groupIds.has(id)) groupIds.set(id, id);
  const ids = { server: serverIds, group: groupIds };
  const users = planUsers(inputs, ids, servers);
  const teams = planTeams(
    inputs,
    ids,
    idsByName(users, ({ username }) => username),
  );
  const revoked = revokedTokens(inputs);
  const keys = planKeys(inputs, ids, users, revoked);
  return { servers, groups, users, teams, keys, revokedTokens: [...revoked], settings: planSettings(inputs, ids) };
}

export const leavesNoAdmin = ({ users }: Plan, stored: Stored): boolean =>
  stored.users.some(canAdminister) && ![...users.stored.values()].some(canAdminister);
