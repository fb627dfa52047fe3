import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import type { Principal } from '@toolway/access';
import { CatalogService, PersonalOffers } from '@toolway/catalog';
import { GroupsService } from '@toolway/groups';
import { ServersService } from '@toolway/servers';
import { SettingsService } from '@toolway/settings';
import { LRUCache } from 'lru-cache';
import { endpointAt, type Endpoint } from './endpoint.ts';
import { PersonalSnapshots } from './personal-snapshots.ts';
import { snapshotOf, type Snapshot } from './snapshot.ts';
import { view, type View } from './view.ts';

/** Servers come up in bursts, and one announcement serves for all. */
const ANNOUNCE_DELAY_MS = 25;

/** Holds the current snapshot, which is built when it is first needed after a change. */
@Injectable()
export class ViewsService {
  /** `changed` follows a change shortly, with the new snapshot built. */
  readonly events = new EventEmitter<{ changed: [Snapshot] }>();
  private current: Snapshot | undefined;
  private personal: PersonalSnapshots | undefined;
  private announcement: NodeJS.Timeout | undefined;
  private readonly endpoints = new LRUCache<string, Endpoint>({
    max: 1024,
    memoMethod: (path) => endpointAt(this.snapshot, path),
  });

  constructor(
    private readonly catalog: CatalogService,
    private readonly servers: ServersService,
    private readonly groups: GroupsService,
    private readonly settings: SettingsService,
    private readonly offers: PersonalOffers,
  ) {
    catalog.events.on('changed', () => {
      this.current = this.personal = undefined;
      this.endpoints.clear();
      this.announce();
    });
    offers.events.on('changed', (userId) => {
      this.personal?.forget(userId);
      this.announce();
    });
  }

  /** It holds nothing that is any one user's. */
  get snapshot(): Snapshot {
    this.current ??= snapshotOf(this.settings.current, this.servers.current, this.groups.current, this.catalog.current);
    return this.current;
  }

  /** Throws for a path that names nothing, or a kind of route that is turned off. */
  endpointAt(path: string): Endpoint {
    return this.endpoints.memo(path);
  }

  of(endpoint: Endpoint, principal: Principal): View {
    return view(this.snapshotFor(principal), endpoint, principal);
  }

  snapshotFor({ user }: Principal): Snapshot {
    return user ? (this.personal ??= new PersonalSnapshots(this.snapshot, this.offers)).of(user.id) : this.snapshot;
  }

  private announce(): void {
    this.announcement ??= setTimeout(() => {
      this.announcement = undefined;
      this.events.emit('changed', this.snapshot);
    }, ANNOUNCE_DELAY_MS).unref();
  }
}
