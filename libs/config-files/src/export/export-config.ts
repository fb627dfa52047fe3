import { isDeepStrictEqual } from 'node:util';
import type { Grant } from '@toolway/access';
import type { Key, User } from '@toolway/auth';
import { VERSION } from '@toolway/environment';
import type { Group } from '@toolway/groups';
import { isPattern, isWebAddress, PARTLY } from '@toolway/servers';
import { DEFAULT_SETTINGS, SECRET_SETTINGS, type SettingKey } from '@toolway/settings';
import { separatorsOf } from '../dialects/mcp-settings.ts';
import { withheld } from '../inputs.ts';
import type { Stored } from '../plan/plan-inputs.ts';
import { differences, serverEntryOf } from './server-entry.ts';

const ANONYMOUS = 'routing.anonymousGrant';
const DEFAULTS = {
  description: '',
  email: null,
  enabled: true,
  expiresAt: null,
  identity: null,
  limits: {},
  mode: 'all',
  providerGroups: [],
  role: 'member',
};
const SELECTION_DEFAULTS = { tools: 'all', exceptTools: [], readOnly: false, prompts: 'all', resources: 'all' };
const MEMBER_DEFAULTS = { ...SELECTION_DEFAULTS, tags: {}, pinnedTools: [] };

export interface ExportOptions {
  secrets: boolean;
  /** Where an editor finds the JSON Schema. */
  schemaUrl: string;
}

function namer<Item extends { id: string }>(items: readonly Item[], nameOf: (item: Item) => string) {
  const names = new Map(items.map((item) => [item.id, nameOf(item)]));
  return (ids: readonly string[]): string[] => ids.flatMap((id) => names.get(id) ?? []);
}

/** In a fixed order, so that two exports can be compared. */
const sorted = <Item extends { id: string }>(items: readonly Item[], nameOf: (item: Item) => string): Item[] =>
  items.toSorted((a, b) => (`${nameOf(a)}\0${a.id}` < `${nameOf(b)}\0${b.id}` ? -1 : 1));

const byName = ({ name }: { name: string }): string => name;
const byUsername = ({ username }: User): string => username;

/** The configuration as a file in our format, with references by name and no field that has its default. */
export function exportConfig(stored: Stored, { secrets, schemaUrl }: ExportOptions): object {
  const serverNames = namer(stored.servers, byName);
  const groupNames = namer(stored.groups, byName);
  const usernames = namer(stored.users, byUsername);
  const grantOf = ({ all, groupIds, serverIds }: Grant): object =>
    differences(
      { all, groups: groupNames(groupIds), servers: serverNames(serverIds) },
      { all: false, groups: [], servers: [] },
    );

  const groupOf = ({ members, rules, ...group }: Group): object => ({
    ...differences(group, DEFAULTS),
    servers: members.flatMap(({ serverId, tools, ...member }) => {
      const selector = tools !== 'all' && tools.some(isPattern) ? { toolPatterns: tools } : { tools };
      const stated = differences({ ...selector, ...member }, MEMBER_DEFAULTS);
      return serverNames([serverId]).map((name) => (Object.keys(stated).length > 0 ? { name, ...stated } : name));
    }),
    ...(rules.length > 0 && { rules: rules.map((rule) => differences(rule, SELECTION_DEFAULTS)) }),
  });
  const userOf = ({ id, passwordHash, grant, ...user }: User): object => ({
    ...differences(user, DEFAULTS),
    password: (secrets && passwordHash) || undefined,
    grant: grantOf(grant),
  });
  const keyOf = ({ id, tokenHash, tokenPrefix, previous, ownerId, grant, ...key }: Key): object => ({
    ...differences(key, DEFAULTS),
    ...(ownerId !== null && { kind: 'user', owner: usernames([ownerId])[0] }),
    grant: grantOf(grant),
    ...(secrets
      ? differences({ tokenHash, tokenPrefix, previous }, { tokenPrefix: null, previous: null })
      : { tokenWithheld: true }),
  });

  const settings = {
    ...differences(stored.settings, DEFAULT_SETTINGS),
    ...(!isDeepStrictEqual(stored.settings[ANONYMOUS], DEFAULT_SETTINGS[ANONYMOUS]) && {
      [ANONYMOUS]: grantOf(stored.settings[ANONYMOUS]),
    }),
  };
  const separators = separatorsOf(stored.settings.nameSeparator);
  return {
    $schema: schemaUrl,
    exportedBy: `Toolway ${VERSION}`,
    mcpServers: Object.fromEntries(
      sorted(stored.servers, byName).map((one) => [one.name, serverEntryOf(secrets ? one : withheld(one), separators)]),
    ),
    groups: sorted(stored.groups, byName).map(groupOf),
    users: sorted(stored.users, byUsername).map(userOf),
    teams: sorted(stored.teams, byName).map(({ id, memberIds, grant, ...team }) => ({
      ...differences(team, DEFAULTS),
      members: usernames(memberIds),
      grant: grantOf(grant),
    })),
    bearerKeys: sorted(stored.keys, byName).map(keyOf),
    systemConfig: Object.fromEntries(
      Object.entries(settings).filter(([key, value]) => secrets || !isSecret(key, value)),
    ),
  };
}

function isSecret(key: string, value: unknown): boolean {
  if (!SECRET_SETTINGS.has(key as SettingKey)) return false;
  const text = String(value);
  return /(Key|Secret)$/.test(key) || !isWebAddress(text) || PARTLY.url(text) !== text;
}
