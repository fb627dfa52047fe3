import type { FileAddress } from '@toolway/environment';
import type { Member } from '@toolway/groups';
import type { SettingKey } from '@toolway/settings';
import type { GroupFields, KeyFields, ServerFields, TeamFields, UserFields } from './applied-content.ts';
import type { Place } from './findings.ts';

export interface Entry<Value> {
  /** What makes it the same entry in the next version of the file. */
  key: string;
  name: string;
  place: Place;
  value: Value;
}

export interface Section<Value> {
  entries: Entry<Value>[];
  /** The keys or names of entries that could not be read, or `all` where even that cannot be told. They stay as they are. */
  held: ReadonlySet<string> | 'all';
}

export interface DeclaredServer extends ServerFields {
  /** Which of the file's users may use it. Admins always may. */
  audience: { everyone: boolean; owner: string | undefined };
  /** Of a library, the names and URIs of the items that could not be read. They stay as they are. */
  unread?: Record<'prompts' | 'resources', Section<never>['held']>;
}

export interface DeclaredGroup extends Omit<GroupFields, 'members'> {
  id: string | undefined;
  members: (Partial<Omit<Member, 'serverId'>> & { server: string })[];
}

/** A grant, with servers by name and groups by name or id. */
export interface Reach {
  all: boolean;
  groups: string[];
  servers: string[];
}

export interface DeclaredUser extends Omit<UserFields, 'grant'> {
  reach: Reach | undefined;
}

export interface DeclaredTeam extends Omit<TeamFields, 'memberIds' | 'grant'> {
  members: string[];
  reach: Reach | undefined;
}

export interface DeclaredKey extends Omit<KeyFields, 'ownerId' | 'grant'> {
  owner: string | undefined;
  reach: Reach;
}

/** What a file says, whatever its dialect. References are names, and a field that the file leaves out is left out. */
export interface Declarations {
  servers: Section<DeclaredServer>;
  groups: Section<DeclaredGroup>;
  users: Section<DeclaredUser>;
  teams: Section<DeclaredTeam>;
  keys: Section<DeclaredKey>;
  settings: DeclaredSettings;
  /** Empty where the file names no database, and nothing where what it names could not be read. */
  databaseUrl: string | undefined;
  address: FileAddress;
  /** Toolway wrote it, so each entry is complete. */
  isExport: boolean;
}

export interface DeclaredSettings {
  values: ReadonlyMap<SettingKey, unknown>;
  /** Those that could not be read, or that an export may have withheld. They stay as they are. */
  held: ReadonlySet<SettingKey>;
  /** Those of `values` that follow from the dialect, with nothing in the file to say so. */
  implied?: ReadonlySet<SettingKey>;
  /** Where the file states them. */
  places?: ReadonlyMap<SettingKey, Place>;
}

const NO_ENTRIES: Section<never> = { entries: [], held: new Set() };

export const NOTHING_DECLARED: Declarations = {
  servers: NO_ENTRIES,
  groups: NO_ENTRIES,
  users: NO_ENTRIES,
  teams: NO_ENTRIES,
  keys: NO_ENTRIES,
  settings: { values: new Map(), held: new Set() },
  databaseUrl: '',
  address: {},
  isExport: false,
};
