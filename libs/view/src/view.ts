import type { Principal } from '@toolway/access';
import { CONNECT_TOOL, legalName, type Kind, type NamedKind, type Offer } from '@toolway/catalog';
import { hasTags, instancesOf, instanceTags, type Server, type Tags } from '@toolway/servers';
import type { Mode } from '@toolway/settings';
import { LRUCache } from 'lru-cache';
import type { Endpoint } from './endpoint.ts';
import type { Entry } from './entry.ts';
import { Reach } from './reach.ts';
import { ResourceMap } from './resource-map.ts';
import { Scope } from './scope.ts';
import { selects, type Selectable } from './selection.ts';
import type { Snapshot } from './snapshot.ts';

const MAX_SCOPES = 256;
const MAX_VIEWS = 16_384;

/** A name that stands for no one thing that the caller may use. */
export interface Unresolved {
  /** Those of its several meanings that the caller may see. */
  readonly candidates: readonly Entry[];
}

export interface VisibleInstance {
  /** Its place among all the server's. */
  readonly index: number;
  readonly id: string;
  readonly tags: Tags;
}

/** What a caller may see and use: the endpoint's scope ∩ the credential's grants ∩ what is enabled. */
export class View {
  private visibleServers: Server[] | undefined;
  private resourceMap: ResourceMap | undefined;

  constructor(
    readonly snapshot: Snapshot,
    private readonly scope: Scope,
    private readonly reach: Reach,
  ) {}

  get mode(): Mode {
    return this.scope.mode;
  }

  get servers(): readonly Server[] {
    return (this.visibleServers ??= this.scope.members
      .map(({ server }) => server)
      .filter(({ id, enabled }) => enabled && this.reach.hasServer(id)));
  }

  /** The one server that this endpoint presents as itself, if the caller may see it. */
  get directServer(): Server | undefined {
    return this.scope.isDirect ? this.servers[0] : undefined;
  }

  /** Which server a URI leads to, and by which URI a server's resource is known here. */
  get resources(): ResourceMap {
    return (this.resourceMap ??= new ResourceMap(this.scope, this.servers, {
      allows: (entry) => this.allows(entry),
      servesResources: (server) => Boolean(this.offerOf(server)?.capabilities.resources),
      allowsUnlisted: (server, uri) => {
        const member = this.scope.memberOf(server);
        const resource = { kind: 'resources', key: uri } as const;
        return (!member || selects(member, resource)) && this.reach.hasItem(server.id, resource);
      },
    }));
  }

  /** The servers' tools in a client's list: all of them, or beside the meta-tools those that are pinned. */
  get listed(): Entry[] {
    if (this.mode === 'all') return this.list('tools');
    const isPinned = ({ server, item }: Entry): boolean =>
      server.pinnedTools.includes(item.key) || Boolean(this.scope.memberOf(server)?.pinnedTools.includes(item.key));
    return this.list('tools').filter(isPinned);
  }

  /** The tools that a search or a listing shows to a model. */
  get findable(): Entry[] {
    return this.list('tools').filter((entry) => !entry.isForAppsOnly);
  }

  /** Whether a name means anything here, even if the caller may not use it. */
  knows(kind: NamedKind, name: string): boolean {
    const { byName, byKey } = this.scope.section(kind);
    return (byName.get(name) ?? byKey.get(name)) !== undefined;
  }

  /** For what it says of itself. Its lists are whole, so take items from `list`. */
  offerOf(server: Server): Offer | undefined {
    const { offers, verdicts } = this.snapshot.catalog;
    const offer = offers.get(server.id);
    return offer && verdicts.vetted(server, offer);
  }

  /**
   * By their tags, the instances on which the caller may use a server, or this item of it; nothing if on all. A group
   * that fixes tags binds a key to that group on every endpoint.
   */
  instanceFilter(server: Server, item?: Selectable): ((tags: Tags) => boolean) | undefined {
    if (!this.snapshot.taggedServerIds.has(server.id)) return undefined;
    const own = this.scope.memberOf(server);
    const limits = [...(own ? [[own]] : []), ...this.reach.membersOf(server.id, item)];
    return (tags) => limits.every((members) => members.some((member) => hasTags(tags, Object.entries(member.tags))));
  }

  instancesOf(server: Server): VisibleInstance[] {
    const allows = this.instanceFilter(server);
    return instancesOf(server).flatMap((instance, index) => {
      const tags = instanceTags(server, instance);
      return instance.enabled && (allows?.(tags) ?? true) ? { index, id: instance.id, tags } : [];
    });
  }

  /** What a server's names begin with here, unless they had to be shortened. */
  prefixOf(server: Server): string {
    const alias = this.scope.memberOf(server)?.alias;
    return this.scope.isDirect ? '' : legalName(alias ?? server.name) + this.snapshot.settings.nameSeparator;
  }

  /** In a stable order. Each call filters anew, so keep what you make of it. */
  list(kind: Kind): Entry[] {
    return this.scope.section(kind).entries.filter((entry) => this.allows(entry));
  }

  /**
   * A public name always wins, even when it is denied. A server's own name counts only if no other server in the scope
   * has it, so that neither a grant nor a switch can send a call elsewhere.
   */
  resolve(kind: NamedKind, name: string, serverName?: string): Entry | Unresolved {
    const { byName, byKey } = this.scope.section(kind);
    const named = byName.get(name);
    const isOfServer = (entry: Entry): boolean => serverName === undefined || entry.server.name === serverName;
    const meanings = named && isOfServer(named) ? [named] : (byKey.get(name) ?? []).filter(isOfServer);
    const [only] = meanings;
    if (only && meanings.length === 1 && this.allows(only)) return only;
    return { candidates: meanings.filter((entry) => this.allows(entry)) };
  }

  private allows(entry: Entry): boolean {
    const { isOffered, server, item } = entry;
    return (
      isOffered && (item === CONNECT_TOOL ? this.reach.hasServer(server.id) : this.reach.hasItem(server.id, entry))
    );
  }
}

class ViewCache {
  // With `max`, every snapshot would allocate room for all its views at once.
  private readonly views = new LRUCache<string, View>({
    maxSize: MAX_VIEWS,
    sizeCalculation: () => 1,
    // Or `latest` would keep it beyond the bound.
    dispose: () => (this.latest = new WeakMap()),
  });
  // A view keeps its scope alive, so the views go when a scope does.
  private readonly scopes = new LRUCache<string, Scope>({
    maxSize: MAX_SCOPES,
    sizeCalculation: () => 1,
    dispose: () => this.views.clear(),
  });
  /** Each principal's latest, since a call asks several times, and the key of `views` grows with the grants. */
  private latest = new WeakMap<Principal, { endpointId: string; view: View }>();

  constructor(private readonly snapshot: Snapshot) {}

  of(endpoint: Endpoint, principal: Principal): View {
    const latest = this.latest.get(principal);
    if (latest?.endpointId === endpoint.id) return latest.view;
    const { snapshot, views } = this;
    const key = `${principal.grantsKey}${endpoint.id}`;
    let found = views.get(key);
    if (!found)
      views.set(key, (found = new View(snapshot, this.scopeOf(endpoint), new Reach(snapshot, principal.grants))));
    this.latest.set(principal, { endpointId: endpoint.id, view: found });
    return found;
  }

  private scopeOf(endpoint: Endpoint): Scope {
    const { snapshot, scopes } = this;
    let scope = scopes.get(endpoint.id);
    if (!scope)
      scopes.set(
        endpoint.id,
        (scope = new Scope(snapshot, endpoint, snapshot.base && cacheOf(snapshot.base.snapshot).scopeOf(endpoint))),
      );
    return scope;
  }
}

const caches = new WeakMap<Snapshot, ViewCache>();

function cacheOf(snapshot: Snapshot): ViewCache {
  let cache = caches.get(snapshot);
  if (!cache) caches.set(snapshot, (cache = new ViewCache(snapshot)));
  return cache;
}

/** The only answer to what a principal may see and use on an endpoint. Principals with equal grants share a view. */
export const view = (snapshot: Snapshot, endpoint: Endpoint, principal: Principal): View =>
  cacheOf(snapshot).of(endpoint, principal);
