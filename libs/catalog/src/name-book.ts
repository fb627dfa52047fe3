import type { Group } from '@toolway/groups';
import type { Server } from '@toolway/servers';
import { NAMED_KINDS, type NamedKind } from './kinds.ts';
import type { Offer } from './offer.ts';
import { allocateNames, wantedName, type Claim, type NameRules, type Names } from './public-names.ts';

export interface NameSources {
  readonly servers: readonly Server[];
  readonly groups: readonly Group[];
  readonly offers: ReadonlyMap<string, Offer>;
  readonly rules: NameRules;
}

/** The claims that have had to yield, by namespace. They are all that must be stored for names to stay as they are. */
export type Yielded = Map<string, Set<string>>;

const namespaceOf = (kind: NamedKind, groupId?: string): string => (groupId ? `${kind}/${groupId}` : kind);

/** Every public name: one namespace for the hub, and one for each group that gives a server an alias. */
export class NameBook {
  private readonly namespaces = new Map<string, Names>();

  constructor(
    { servers, groups, offers, rules }: NameSources,
    previous: NameBook | undefined,
    private readonly yielded: Yielded,
  ) {
    const allocate = (namespace: string, claims: Claim[]): Names => {
      const ids = yielded.get(namespace) ?? new Set();
      const names = allocateNames(claims, rules.maxLength, previous?.namespaces.get(namespace), ids);
      if (ids.size > 0) yielded.set(namespace, ids);
      this.namespaces.set(namespace, names);
      return names;
    };

    for (const kind of NAMED_KINDS) {
      const claimsOf = (serverId: string, prefix: string): Claim[] =>
        (offers.get(serverId)?.lists[kind]?.items ?? []).map(({ key }) => {
          return { serverId, key, wanted: wantedName(prefix, key, rules) };
        });
      const hubNames = allocate(
        namespaceOf(kind),
        servers.flatMap(({ id, name }) => claimsOf(id, name)),
      );
      for (const { id, members } of groups) {
        if (!members.some(({ alias }) => alias)) continue;
        const unaliased = members.filter(({ alias }) => !alias);
        allocate(namespaceOf(kind, id), [
          ...unaliased.flatMap(({ serverId }) =>
            Array.from(hubNames.get(serverId) ?? [], ([key, wanted]) => ({ serverId, key, wanted })),
          ),
          ...members.flatMap(({ serverId, alias }) => (alias ? claimsOf(serverId, alias) : [])),
        ]);
      }
    }
  }

  /** With other offers. What must yield there changes nothing here. */
  extendedTo(sources: NameSources): NameBook {
    return new NameBook(sources, this, structuredClone(this.yielded));
  }

  /** The names in force in a group, or in the hub as a whole. */
  of(kind: NamedKind, groupId?: string): Names | undefined {
    return this.namespaces.get(namespaceOf(kind, groupId)) ?? this.namespaces.get(namespaceOf(kind));
  }
}
