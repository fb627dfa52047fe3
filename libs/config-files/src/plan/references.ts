import type { Grant } from '@toolway/access';
import type { Entry, Reach } from '../declarations.ts';
import type { Findings } from '../findings.ts';
import type { Outcome } from './reconcile.ts';

/** Ids by the names that a file may use. */
export interface Ids {
  server: Map<string, string>;
  group: Map<string, string>;
}

type Referrer = Pick<Entry<unknown>, 'name' | 'place'>;

/** A name in the file means the file's own entry, even after that was renamed elsewhere. */
export function idsByName<Definition>(
  { stored, applied }: Outcome<unknown, Definition>,
  nameOf: (one: Definition) => string,
) {
  const own = applied.map(({ name, id }) => [name, id] as const);
  return new Map([...[...stored].map(([id, one]) => [nameOf(one), id] as const), ...own]);
}

export function lookUp(
  ids: Map<string, string>,
  noun: string,
  name: string,
  from: Referrer,
  findings: Findings,
): string[] {
  const id = ids.get(name);
  if (id !== undefined) return [id];
  findings.note(from.place, `"${from.name}" lists the ${noun} ${JSON.stringify(name)}, which does not exist.`);
  return [];
}

export const grantOf = (reach: Reach, ids: Ids, from: Referrer, findings: Findings): Grant => ({
  all: reach.all,
  groupIds: reach.groups.flatMap((name) => lookUp(ids.group, 'group', name, from, findings)),
  serverIds: reach.servers.flatMap((name) => lookUp(ids.server, 'server', name, from, findings)),
});
