import type { KeyInput, TeamInput, UserInput } from '@toolway/auth';
import type { GroupInput } from '@toolway/groups';
import type { ServerInput } from '@toolway/servers';
import type { Settings } from '@toolway/settings';

/** An entry as the file last stated it, with its references resolved to ids. */
export interface AppliedEntry<Fields> {
  key: string;
  name: string;
  /** Of the definition that it became. */
  id: string;
  fields: Fields;
  /** The path of an earlier file that it came from. Its absence from the present one does not remove it. */
  inheritedFrom?: string;
  /** An import has stated it too, so it outlasts its entry in the file. */
  isImported?: true;
}

/** What the next version of the file is compared with. */
export interface AppliedContent {
  fingerprint: string;
  /** The fingerprints of earlier versions, oldest first. */
  superseded: string[];
  /** Where replicas have the file. A path joins the others by holding the same content. */
  paths: string[];
  /** Hashes of tokens that a file brought and that were then disabled, replaced or deleted by other means. */
  revokedTokens: string[];
  servers: AppliedEntry<ServerFields>[];
  groups: AppliedEntry<GroupFields>[];
  users: AppliedEntry<UserFields>[];
  teams: AppliedEntry<TeamFields>[];
  keys: AppliedEntry<KeyFields>[];
  settings: Partial<Settings>;
  /** The settings that only an earlier file has stated, each with that file's path. */
  inheritedSettings: Record<string, string>;
}

export type ServerFields = Omit<ServerInput, 'id'>;
export type GroupFields = Omit<GroupInput, 'id'>;
export type UserFields = Omit<UserInput, 'id'>;
export type TeamFields = Omit<TeamInput, 'id'>;
export type KeyFields = Omit<KeyInput, 'id'>;

export const NOTHING_APPLIED: AppliedContent = {
  fingerprint: '',
  superseded: [],
  paths: [],
  revokedTokens: [],
  servers: [],
  groups: [],
  users: [],
  teams: [],
  keys: [],
  settings: {},
  inheritedSettings: {},
};

/** The same content, as another file takes it over: nothing is that file's to remove but what it has `restated`. */
export function handedOver(
  content: AppliedContent,
  from: string,
  restated: ReadonlyMap<string, unknown>,
): AppliedContent {
  const inherit = <Fields>(entries: AppliedEntry<Fields>[], disowned?: Partial<Fields>): AppliedEntry<Fields>[] =>
    entries.map((entry) => ({ inheritedFrom: from, ...entry, fields: { ...entry.fields, ...disowned } }));
  return {
    ...content,
    servers: inherit(content.servers, { tools: undefined }),
    groups: inherit(content.groups),
    users: inherit(content.users, { grant: undefined }),
    teams: inherit(content.teams),
    keys: inherit(content.keys),
    settings: Object.fromEntries(Object.entries(content.settings).filter(([key]) => restated.has(key))),
    inheritedSettings: {
      ...content.inheritedSettings,
      ...Object.fromEntries(Object.keys(content.settings).map((key) => [key, from])),
    },
  };
}
