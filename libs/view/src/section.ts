import type { Entry } from './entry.ts';

/** The items of one kind, offered or not: a name must mean the same thing whatever is disabled or denied. */
export interface Section {
  readonly entries: readonly Entry[];
  readonly byName: { get(name: string): Entry | undefined };
  /** By the servers' own names. */
  readonly byKey: { get(key: string): readonly Entry[] | undefined };
}

export function sectionOf(entries: Entry[]): Section {
  const byKey = new Map<string, Entry[]>();
  for (const entry of entries) {
    const namesakes = byKey.get(entry.item.key);
    if (namesakes) namesakes.push(entry);
    else byKey.set(entry.item.key, [entry]);
  }
  return { entries, byName: new Map(entries.map((entry) => [entry.name, entry])), byKey };
}

/** With a user's own entries in place of what their servers offer everyone. It holds no copy of the rest. */
export function overlaid(shared: Section, own: Section, serverIds: ReadonlySet<string>): Section {
  const isKept = ({ server }: Entry): boolean => !serverIds.has(server.id);
  return {
    get entries() {
      return shared.entries.filter(isKept).concat(own.entries);
    },
    byName: { get: (name) => own.byName.get(name) ?? [shared.byName.get(name) ?? []].flat().find(isKept) },
    byKey: {
      get(key) {
        const namesakes = [...(shared.byKey.get(key)?.filter(isKept) ?? []), ...(own.byKey.get(key) ?? [])];
        return namesakes.length > 0 ? namesakes : undefined;
      },
    },
  };
}
