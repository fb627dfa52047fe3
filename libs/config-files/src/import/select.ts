import { invalid } from '@toolway/access';
import { NOTHING_DECLARED, type Declarations, type Entry, type Section } from '../declarations.ts';
import type { Subject } from '../findings.ts';
import type { ConfigContent } from '../parse-config.ts';
import type { Stored } from '../plan/plan-inputs.ts';
import type { ImportRequest } from './import.schema.ts';

export const EXISTS = 'The hub has it already.';

export interface Omission extends Subject {
  reason: string;
}

/** The entries of a text that are to be imported, and those that are left out for a reason. */
export function select(content: ConfigContent, stored: Stored, { only, keepExisting }: ImportRequest) {
  const omitted: Omission[] = [];
  const declared = only ? serversAlone(content, only) : content.declarations;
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

  // Two hubs give a group of one name different ids.
  const [ids, groupNames] = [new Set(stored.groups.map(({ id }) => id)), new Set(names(stored.groups))];
  const groups = declared.groups.entries.map((entry) =>
    groupNames.has(entry.name) && !ids.has(entry.value.id ?? '')
      ? { ...entry, value: { ...entry.value, id: undefined } }
      : entry,
  );

  const selected: Declarations = {
    ...declared,
    servers: unlessStored('server', declared.servers, names(stored.servers)),
    groups: unlessStored('group', { ...declared.groups, entries: groups }, names(stored.groups)),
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
  };
  return { selected, omitted };
}

function serversAlone({ declarations, findings }: ConfigContent, only: readonly string[]): Declarations {
  const { servers, isExport } = declarations;
  const wanted = new Set(only);
  const entries = servers.entries.filter(({ name }) => wanted.has(name));
  const found = new Set(entries.map(({ name }) => name));
  const absent = only.find((name) => !found.has(name));
  if (absent === undefined) return { ...NOTHING_DECLARED, isExport, servers: { ...servers, entries } };
  const cause = findings.find(({ skipped }) => skipped?.kind === 'server' && skipped.name === absent);
  const detail = cause
    ? `line ${cause.line}, column ${cause.column}: ${cause.text}`
    : `the text has no server ${JSON.stringify(absent.slice(0, 200))}`;
  throw invalid([{ field: 'only', detail }]);
}
