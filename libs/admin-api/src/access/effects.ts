import type { Principal } from '@toolway/access';
import type { Catalog } from '@toolway/catalog';
import { mapInSlices } from '@toolway/environment';
import { snapshotOf, view, type Endpoint, type Entry, type Snapshot } from '@toolway/view';
import type { Configuration } from '../editing/configuration.ts';
import type { Effect } from './access.schema.ts';

/** One side of a change. */
class Side {
  readonly principals: ReadonlyMap<string, Principal>;
  private readonly snapshot: Snapshot;

  constructor({ settings, servers, groups, roster }: Configuration, catalog: Catalog) {
    this.snapshot = snapshotOf(settings, servers.all, groups.all, catalog);
    const principals = [
      ...roster.users.filter(({ enabled }) => enabled).map((user) => roster.principalOfUser(user)),
      ...roster.keys.filter((key) => roster.stateOf(key) === 'active').map((key) => roster.principalOfKey(key)),
      ...(roster.anonymous ? [roster.anonymous] : []),
    ];
    this.principals = new Map(principals.map((principal) => [principal.id, principal]));
  }

  /** By what is the same on both sides, whatever is renamed. */
  toolsOf(id: string, endpoint: Endpoint): Map<Entry['item'], Entry> {
    const principal = this.principals.get(id);
    const entries = principal ? view(this.snapshot, endpoint, principal).list('tools') : [];
    return new Map(entries.map((entry) => [entry.item, entry]));
  }
}

const onlyIn = (some: Map<object, Entry>, others: Map<object, Entry>): Effect['gained'] =>
  [...some.values()].flatMap(({ server, item }) => (others.has(item) ? [] : { server: server.name, tool: item.key }));

/**
 * Who gains and loses which tools on these endpoints. Those to whom the same happens share an effect. With
 * `onlyGrants`, no server or group differs between the sides.
 */
export async function effectsOf(
  sides: readonly [Configuration, Configuration],
  catalogs: readonly [Catalog, Catalog],
  endpoints: readonly Endpoint[],
  onlyGrants: boolean,
): Promise<Effect[]> {
  const [before, after] = [new Side(sides[0], catalogs[0]), new Side(sides[1], catalogs[1])];
  const alike = new Map<string, Principal[]>();
  for (const principal of new Map([...before.principals, ...after.principals]).values()) {
    const [was, is] = [before, after].map(({ principals }) => principals.get(principal.id)?.grantsKey);
    if (onlyGrants && was === is) continue;
    const key = JSON.stringify([was, is]);
    if (!alike.get(key)?.push(principal)) alike.set(key, [principal]);
  }

  const effects = new Map<string, Effect>();
  for (const endpoint of endpoints) {
    await mapInSlices([...alike.values()], (principals) => {
      const id = principals[0]?.id ?? '';
      const [had, has] = [before.toolsOf(id, endpoint), after.toolsOf(id, endpoint)];
      const change = { endpoint: endpoint.path, gained: onlyIn(has, had), lost: onlyIn(had, has) };
      if (change.gained.length + change.lost.length === 0) return;
      const key = JSON.stringify(change);
      const named = principals.map(({ kind, id, name, user }) => ({
        kind,
        id,
        name,
        owner: kind === 'key' ? user?.username : undefined,
      }));
      effects.set(key, { ...change, principals: (effects.get(key)?.principals ?? []).concat(named) });
    });
  }
  return [...effects.values()];
}
