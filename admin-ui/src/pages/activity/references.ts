import type { Difference } from './differences';

export type Referent = 'server' | 'group' | 'user';

const REFERENTS: Partial<Record<string, Referent>> = {
  server: 'server',
  group: 'group',
  user: 'user',
  member: 'user',
  owner: 'user',
};

/** What a field such as `grant.groupIds` refers to. The audit holds what is stored, and that is ids. */
export const referentOf = ({ field }: Difference): Referent | undefined =>
  REFERENTS[/(?:^|\.)([a-z]+)Ids?$/.exec(field)?.[1] ?? ''];

/** With names for ids. Of a list, only what came or went is left, since one member among hundreds would not be seen. */
export function withNames(difference: Difference, names: ReadonlyMap<string, string>): Difference {
  if (!referentOf(difference)) return difference;
  const named = (id: unknown): string => JSON.stringify(names.get(id as string) ?? id);

  function side(own: string | undefined, other = '[]'): string | undefined {
    if (own === undefined) return undefined;
    const value: unknown = JSON.parse(own);
    if (!Array.isArray(value)) return named(value);
    const others = new Set([JSON.parse(other) as unknown].flat());
    const differing = value.filter((id) => !others.has(id)).map(named);
    return `[${(differing.length < value.length ? ['…', ...differing] : differing).join(', ')}]`;
  }

  const { field, before, after } = difference;
  return { field, before: side(before, after), after: side(after, before) };
}
