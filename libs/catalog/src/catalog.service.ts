import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { ChangesService, type Tracked } from '@toolway/changes';
import { Logger } from '@toolway/environment';
import { GroupsService } from '@toolway/groups';
import { ServersService } from '@toolway/servers';
import { SettingsService } from '@toolway/settings';
import { HubIdentity, Supervisor } from '@toolway/supervision';
import type { Handshake, Upstream } from '@toolway/upstreams';
import { CatalogStore } from './catalog-store.ts';
import { STAND_IN } from './connect-tool.ts';
import { changeOf, isAnnounced, kindsOf, type Kind } from './kinds.ts';
import { LaunchPrints } from './launch-prints.ts';
import { ListReader } from './list-reader.ts';
import { NameBook } from './name-book.ts';
import { isSameListing, type Listing, type Offer } from './offer.ts';
import { Verdicts } from './review/verdicts.ts';

/** What all servers offer at one moment, and under which names. */
export interface Catalog {
  readonly offers: ReadonlyMap<string, Offer>;
  readonly names: NameBook;
  readonly verdicts: Verdicts;
}

/** Follows what each server offers. A server that is down keeps its last offer, so that lists and names stay steady. */
@Injectable()
export class CatalogService {
  /** `changed`: `current` is new, or the configuration is. `read`: a list has been read, changed or not. */
  readonly events = new EventEmitter<{ changed: []; read: [serverId: string, kind: Kind] }>();
  private offers = new Map<string, Offer>();
  private readonly changedOffers = new Map<string, Offer>();
  private readonly readers = new Map<string, { upstream: Upstream; byKind: Map<Kind, ListReader> }>();
  /** Servers that run on demand, and whose stored offer is missing or may be out of date. */
  private readonly unread = new Set<string>();
  private names: NameBook | undefined;
  private catalog: Catalog | undefined;
  private readonly verdicts: Tracked<Verdicts>;

  constructor(
    changes: ChangesService,
    private readonly supervisor: Supervisor,
    private readonly servers: ServersService,
    private readonly groups: GroupsService,
    private readonly settings: SettingsService,
    private readonly store: CatalogStore,
    private readonly prints: LaunchPrints,
    private readonly identity: HubIdentity,
    private readonly logger: Logger,
  ) {
    this.verdicts = changes.track(new Verdicts(), (manager) => Verdicts.read(manager));
    changes.events.on('reloaded', () => this.invalidate());
    store.events.on('yielded', () => this.invalidate());
    supervisor.events.on('reconciled', () => {
      for (const { id } of servers.current) this.review(id);
    });
    supervisor.events.on('lead', (serverId, upstream, handshake) => this.follow(serverId, upstream, handshake));
    supervisor.events.on('notification', (serverId, { method }) => {
      for (const [kind, reader] of this.readers.get(serverId)?.byKind ?? []) {
        if (method === changeOf(kind)) reader.refresh();
      }
    });
  }

  /** Reads the stored catalog. Call it before the config file is applied, so that what is stored keeps its names. */
  async start(): Promise<void> {
    this.offers = await this.store.load();
    this.catalog = this.assemble();
    // A snapshot that was taken while this was loading has no offers.
    this.events.emit('changed');
  }

  async stop(): Promise<void> {
    this.catalog ??= this.assemble();
    await this.store.flush();
  }

  get current(): Catalog {
    return (this.catalog ??= this.assemble());
  }

  /** When a server was started, if this list of it has yet to be read for the first time since. */
  unreadSince(serverId: string, kind: Kind): number | undefined {
    if (this.supervisor.poolOf(serverId)?.server.startOnDemand && !this.unread.has(serverId)) return undefined;
    const isUnread = this.supervisor.lead(serverId) ? this.readers.get(serverId)?.byKind.get(kind)?.isUnread : true;
    return isUnread ? this.supervisor.firstRunSince(serverId) : undefined;
  }

  private follow(serverId: string, upstream: Upstream, { capabilities, serverInfo, instructions }: Handshake): void {
    const kinds = kindsOf(capabilities);
    const before = this.offers.get(serverId);
    const lists = Object.fromEntries(
      Object.entries(before?.lists ?? {}).filter(([kind]) => kinds.includes(kind as Kind)),
    );
    const offer = { capabilities, serverInfo, instructions, readFrom: before?.readFrom, lists };
    if (!isDeepStrictEqual(before, offer)) this.put(serverId, offer);

    const readers = new Map(kinds.map((kind) => [kind, this.readerOf(serverId, upstream, kind)]));
    for (const reader of this.readers.get(serverId)?.byKind.values() ?? []) reader.stop();
    const isFollowed = this.readers.get(serverId)?.upstream === upstream;
    this.readers.set(serverId, { upstream, byKind: readers });
    for (const reader of readers.values()) reader.refresh();
    this.review(serverId);
    if (isFollowed) return;
    void upstream.closed.then(() => {
      const followed = this.readers.get(serverId);
      if (followed?.upstream !== upstream) return;
      for (const reader of followed.byKind.values()) reader.stop();
      this.readers.delete(serverId);
    });
  }

  /** Keeps a server that runs on demand awake until its offer has been read from its present definition. */
  private review(serverId: string): void {
    const server = this.supervisor.poolOf(serverId)?.server;
    const print = server?.enabled && !server.perUser ? this.prints.of(server) : undefined;
    const offer = this.offers.get(serverId);
    const { upstream, byKind } = this.readers.get(serverId) ?? {};
    const isRead =
      byKind &&
      upstream === this.supervisor.lead(serverId) &&
      [...byKind.values()].every((reader) => reader.hasSucceeded);
    if (isRead && offer && offer.readFrom !== print) this.put(serverId, { ...offer, readFrom: print });
    const isUnread =
      print !== undefined && server?.startOnDemand === true && this.offers.get(serverId)?.readFrom !== print;
    if (isUnread) this.unread.add(serverId);
    else this.unread.delete(serverId);
    this.supervisor.setHeld(serverId, this, isUnread);
  }

  private readerOf(serverId: string, upstream: Upstream, kind: Kind): ListReader {
    return new ListReader(upstream, kind, {
      hubId: this.identity.id,
      isAnnounced: isAnnounced(this.offers.get(serverId)?.capabilities ?? {}, kind),
      previous: () => this.offers.get(serverId)?.lists[kind],
      onRead: (listing) => {
        this.update(serverId, kind, listing);
        this.review(serverId);
        this.events.emit('read', serverId, kind);
      },
    });
  }

  private update(serverId: string, kind: Kind, listing: Listing): void {
    const offer = this.offers.get(serverId);
    const previous = offer?.lists[kind];
    if (!offer || (previous && isSameListing(previous, listing))) return;
    const server = this.servers.current.find(({ id }) => id === serverId)?.name;
    for (const problem of listing.problems) this.logger.warn({ server, problem }, 'A list has a fault');
    this.put(serverId, { ...offer, lists: { ...offer.lists, [kind]: listing } });
  }

  private put(serverId: string, offer: Offer): void {
    this.offers.set(serverId, offer);
    this.changedOffers.set(serverId, offer);
    this.invalidate();
  }

  private invalidate(): void {
    this.catalog = undefined;
    this.events.emit('changed');
  }

  private assemble(): Catalog {
    const servers = this.servers.current;
    const ids = new Set(servers.map(({ id }) => id));
    for (const known of [this.offers, this.unread]) for (const id of known.keys()) if (!ids.has(id)) known.delete(id);

    const offers = new Map(this.offers);
    for (const { id, perUser } of servers) if (perUser) offers.set(id, STAND_IN);
    const sources = { servers, groups: this.groups.current, offers, settings: this.settings.current };
    this.names = new NameBook(sources, this.names, this.store.yielded);
    // Only now, so that an offer is never stored without the names that it had to yield.
    this.store.save(this.changedOffers);
    this.changedOffers.clear();
    return { offers, names: this.names, verdicts: this.verdicts.current };
  }
}
