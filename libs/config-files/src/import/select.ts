import { isDeepStrictEqual } from 'node:util';
import { invalid } from '@toolway/access';
import { DEFAULT_SETTINGS, type SettingKey } from '@toolway/settings';
import { NOTHING_DECLARED, type Declarations, type Entry, type Section } from '../declarations.ts';
import type { Subject } from '../findings.ts';
import type { Stored } from '../plan/plan-inputs.ts';
import type { ImportRequest } from './import.schema.ts';

const EXISTS = 'The hub has it already.';

export interface Omission extends Subject {
  reason: string;
}

/** The part of a text that is to be imported, and what is left out of it for a reason. */
export function select(whole: Declarations, stored: Stored, { only, keepExisting }: ImportRequest) {
  const omitted: Omission[] = [];
  const declared = only ? serversAlone(whole, only) : whole;
  const unlessStored = <Value>(
    kind: string,
    section: Section<Value>,
    known: string[],
    uniqueOf = (entry: Entry<Value>) => entry.name,
  ) => {
    const existing = new Set(keepExisting ? known : []);
    const isNew = (entry: Entry<Value>): boolean => !existing.has(uniqueOf(entry));
    for (const entry of section.entries) if (!isNew(entry)) omitted.push({ kind, name: entry.name, reason: EXISTS });
    return { ...section, entries: section.entries.filter(isNew) };
  };
  const names = (all: { name: string }[]): string[] => all.map(({ name }) => name);

  const values = [...declared.settings.values].filter(([key, value]) => {
    if (isDeepStrictEqual(value, stored.settings[key])) return true;
    const isSet = !isDeepStrictEqual(stored.settings[key], DEFAULT_SETTINGS[key]);
    const reason = keepExisting && isSet ? EXISTS : wideningBy(key, value, declared, stored);
    if (reason) omitted.push({ kind: 'setting', name: key, reason });
    return !reason;
  });
  const selected: Declarations = {
    ...declared,
    servers: unlessStored('server', declared.servers, names(stored.servers)),
    groups: unlessStored('group', declared.groups, names(stored.groups)),
    users: unlessStored(
      'user',
      declared.users,
      stored.users.map(({ username }) => username),
    ),
    teams: unlessStored('team', declared.teams, names(stored.teams)),
    keys: unlessStored(
      'key',
      declared.keys,
      stored.keys.map(({ tokenHash }) => tokenHash),
      ({ key }) => key,
    ),
    settings: { ...declared.settings, values: new Map(values) },
  };
  return { selected, omitted };
}

function serversAlone({ servers, isExport }: Declarations, only: readonly string[]): Declarations {
  const wanted = new Set(only);
  const entries = servers.entries.filter(({ name }) => wanted.has(name));
  const found = new Set(entries.map(({ name }) => name));
  const absent = only.find((name) => !found.has(name));
  if (absent === undefined) return { ...NOTHING_DECLARED, isExport, servers: { ...servers, entries } };
  throw invalid([{ field: 'only', detail: `the text has no usable server ${JSON.stringify(absent.slice(0, 200))}` }]);
}

/** A file speaks for its own servers. What the hub has besides them must stay as closed as it is. */
function wideningBy(key: SettingKey, value: unknown, declared: Declarations, stored: Stored): string | undefined {
  const opens =
    (key === 'routing.enableBearerAuth' && value === false) ||
    (key === 'routing.anonymousGrant' && !stored.settings['routing.enableBearerAuth']) ||
    (key === 'routing.allowedNetworks' && stored.settings[key].length > 0);
  if (!opens) return undefined;
  const own = new Set(declared.servers.entries.map(({ name }) => name));
  if (stored.servers.every(({ name }) => own.has(name))) return undefined;
  return "It could open the hub's other servers to more clients. If that is meant, change the setting itself.";
}
