import { withRulesApplied, type Group } from '@toolway/groups';
import type { Server } from '@toolway/servers';
import type { Settings } from '@toolway/settings';
import { NAMED_KINDS, type NamedKind } from './kinds.ts';
import type { Offer } from './offer.ts';
import { allocateNames, wantedName, type Claim, type NameRules, type Names } from './public-names.ts';

export interface NameSources {
  readonly servers: readonly Server[];
  readonly groups: readonly Group[];
  readonly offers: ReadonlyMap<string, Offer>;
  readonly settings: Pick<Settings, 'nameSeparator' | 'maxNameLength'>;
}

/** The claims that have had to yield, by namespace. They are all that must be stored for names to stay as they are. */
export type Yielded = Map<string, Set<string>>;

const namespaceOf = (kind: NamedKind, groupId?: string): string => (groupId ? `${kind}/${groupId}` : kind);

/** Every public name: one namespace for the hub, and one for each group that gives a server an alias. */
export class NameBook {
  private readonly namespaces = new Map<string, Names>();
  private readonly taken = new Map<string, ReadonlySet<string>>();

  /** With `isAddition`, the servers are only some, and all others keep the names that they have in `previous`. */
  constructor(
    { servers, groups, offers, settings }: NameSources,
    previous: NameBook | undefined,
    yielded: Yielded,
    isAddition = false,
  ) {
    const rules: NameRules = { separator: settings.nameSeparator, maxLength: settings.maxNameLength };
    const allocate = (namespace: string, claims: Claim[]): Names => {
      const ids = yielded.get(namespace) ?? new Set();
      const before = previous?.namespaces.get(namespace);
      const names = allocateNames(
        claims,
        rules.maxLength,
        before,
        ids,
        isAddition ? previous?.takenIn(namespace) : undefined,
      );
      if (ids.size > 0) yielded.set(namespace, ids);
      this.namespaces.set(namespace, isAddition ? new Map([...(before ?? []), ...names]) : names);
      return names;
    };
    const serverIds = new Set(servers.map(({ id }) => id));

    for (const kind of NAMED_KINDS) {
      const claimsOf = (serverId: string, prefix: string | undefined): Claim[] =>
        (offers.get(serverId)?.lists[kind]?.items ?? []).map(({ key }) => {
          return { serverId, key, wanted: prefix === undefined ? key : wantedName(prefix, key, rules) };
        });
      const hubNames = allocate(
        namespaceOf(kind),
        servers.flatMap(({ id, name, connection }) => claimsOf(id, connection.type === 'library' ? undefined : name)),
      );
      for (const group of groups) {
        if (!group.members.some(({ alias }) => alias)) continue;
        const { id, members } = withRulesApplied(group, servers);
        const unaliased = members.filter(({ alias }) => !alias);
        allocate(namespaceOf(kind, id), [
          ...unaliased.flatMap(({ serverId }) =>
            Array.from(hubNames.get(serverId) ?? [], ([key, wanted]) => ({ serverId, key, wanted })),
          ),
          ...members.flatMap(({ serverId, alias }) =>
            alias && serverIds.has(serverId) ? claimsOf(serverId, alias) : [],
          ),
        ]);
      }
    }
  }

  /** The names in force in a group, or in the hub as a whole. */
  of(kind: NamedKind, groupId?: string): Names | undefined {
    return this.namespaces.get(namespaceOf(kind, groupId)) ?? this.namespaces.get(namespaceOf(kind));
  }

  private takenIn(namespace: string): ReadonlySet<string> {
    const taken =
      this.taken.get(namespace) ??
      new Set([...(this.namespaces.get(namespace)?.values() ?? [])].flatMap((names) => [...names.values()]));
    this.taken.set(namespace, taken);
    return taken;
  }
}
