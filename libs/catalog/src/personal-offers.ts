import { hash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Credentials, stampOf } from '@toolway/oauth';
import { ServersService, type Server } from '@toolway/servers';
import { HubIdentity, Supervisor, type Connected } from '@toolway/supervision';
import type { Handshake } from '@toolway/upstreams';
import { LRUCache } from 'lru-cache';
import { ALL_KINDS } from './kinds.ts';
import { LaunchPrints } from './launch-prints.ts';
import { OfferReader } from './offer-reader.ts';
import type { Offer } from './offer.ts';

/** Of the text of all different offers. */
const MAX_LENGTH = 64 * 2 ** 20;
const JUST_CONNECTED_MS = 60_000;

/** What a server offers one user. Equal offers have equal prints, and are one object. */
export interface PersonalOffer {
  readonly serverId: string;
  readonly print: string;
  readonly offer: Offer;
}

interface Reading {
  readonly reader: OfferReader;
  /** Held here too, since an open connection is not read again when its offer has had to make room. */
  latest?: PersonalOffer;
}

/**
 * What the servers that are per user offer each of their users. It is read when a user first needs it, and is kept
 * only in memory.
 */
@Injectable()
export class PersonalOffers {
  readonly events = new EventEmitter<{ changed: [userId: string] }>();
  private readonly byPrint = new LRUCache<string, PersonalOffer>({ maxSize: MAX_LENGTH });
  /** For each credential that counts, by its stamp: the print of its offer, once that has been read. */
  private prints: Map<string, string | undefined> | undefined;
  /** By the server's id and the client whose copy is read. */
  private readonly readings = new Map<string, Reading>();
  /** By id, the servers that are per user. */
  private served = new Map<string, { server: Server; launch: string }>();

  constructor(
    private readonly servers: ServersService,
    private readonly credentials: Credentials,
    private readonly supervisor: Supervisor,
    private readonly launchPrints: LaunchPrints,
    private readonly identity: HubIdentity,
  ) {
    supervisor.events.on('reconciled', () => this.review());
    supervisor.events.on('connected', (...connection) => this.follow(...connection));
    supervisor.events.on('notification', (serverId, { method }, client) =>
      this.readings.get(`${serverId} ${client}`)?.reader.hear(method),
    );
  }

  /** All that differ. */
  get all(): PersonalOffer[] {
    const inUse = new Set(this.prints?.values());
    return [...this.byPrint.values()].filter(({ print }) => inUse.has(print));
  }

  allOf(userId: string): PersonalOffer[] {
    return [...this.served.values()].flatMap(({ server }) => this.of(server, userId) ?? []);
  }

  of(server: Server, userId: string): PersonalOffer | undefined {
    const credential = this.credentials.complete(server, userId);
    const print = credential && this.prints?.get(stampOf(credential));
    if (print === undefined) return undefined;
    const latest = this.readings.get(`${server.id} ${userId}`)?.latest;
    return this.byPrint.get(print) ?? (latest?.print === print ? latest : undefined);
  }

  isFailing(server: Server, userId: string): boolean {
    return this.readings.get(`${server.id} ${userId}`)?.reader.isFailing ?? false;
  }

  /** Has a user's offer read if it is not known. Returns when that began, while it is worth waiting for. */
  unreadSince(server: Server, userId: string): number | undefined {
    if (!this.credentials.complete(server, userId) || this.of(server, userId)) return undefined;
    const outcome = this.wake(server, userId);
    const copy = this.supervisor.copyOfUser(server.id, userId);
    if (copy) return copy.isFirstRun ? copy.definedAt : undefined;
    // Another's copy is making room.
    return outcome === 'coming' ? performance.now() : undefined;
  }

  private wake(server: Server, userId: string) {
    const demand = { accepts: undefined, client: userId, userId, hasSession: false };
    const outcome = this.supervisor.wake(server.id, demand);
    if (outcome !== 'ambiguous') return outcome;
    // Calls must choose by tags, but any one instance can give the lists.
    const any =
      this.supervisor.copyOfUser(server.id, userId) ??
      this.supervisor.poolOf(server.id)?.instances.find(({ isAsleep }) => isAsleep);
    return this.supervisor.wake(server.id, { ...demand, accepts: ({ id }) => id === any?.plan.id });
  }

  /** Forgets the offers that are out of date, and reads those of new credentials, so that their clients are told. */
  private review(): void {
    const { prints: before, served: wasServed } = this;
    const personal = this.servers.current.filter(({ perUser, enabled }) => perUser && enabled);
    this.served = new Map(personal.map((server) => [server.id, { server, launch: this.launchPrints.of(server) }]));
    const prints = new Map<string, string | undefined>();
    const newcomers: [Server, string][] = [];
    for (const { server, launch } of this.served.values()) {
      for (const { userId } of this.credentials.allOf(server.id)) {
        const credential = this.credentials.complete(server, userId);
        if (!credential) continue;
        const stamp = stampOf(credential);
        const isCurrent = launch === wasServed.get(server.id)?.launch || this.supervisor.copyOfUser(server.id, userId);
        prints.set(stamp, isCurrent ? before?.get(stamp) : undefined);
        // Not when a server is enabled again, which would start a copy for each of its users.
        if (before?.has(stamp) === false && Date.now() - credential.changedAt.getTime() < JUST_CONNECTED_MS)
          newcomers.push([server, userId]);
      }
    }
    this.prints = prints;
    for (const newcomer of newcomers) this.wake(...newcomer);
  }

  private follow(serverId: string, { upstream, client, credential }: Connected, handshake: Handshake): void {
    const server = this.supervisor.poolOf(serverId)?.server;
    const userId = credential?.userId;
    if (!server || !userId) return;
    const onRead = (offer: Offer): void => {
      if (!this.prints?.has(stampOf(credential))) return;
      const before = this.of(server, userId)?.print;
      const { print } = (reading.latest = this.interned(serverId, offer));
      this.prints.set(stampOf(credential), print);
      if (print !== before) this.events.emit('changed', userId);
    };
    const reading: Reading = {
      reader: new OfferReader(upstream, handshake, this.identity.id, this.of(server, userId)?.offer, onRead),
    };
    const name = `${serverId} ${client}`;
    this.readings.set(name, reading);
    void upstream.closed.then(() => {
      if (this.readings.get(name) === reading) this.readings.delete(name);
      // Or nothing would ever start a copy to read it again.
      if (!reading.reader.isFailing || !this.prints?.has(stampOf(credential))) return;
      this.prints.set(stampOf(credential), undefined);
      this.events.emit('changed', userId);
    });
  }

  private interned(serverId: string, offer: Offer): PersonalOffer {
    const lists = ALL_KINDS.map(
      (kind) => offer.lists[kind] && { ...offer.lists[kind], items: offer.lists[kind].items.map(({ text }) => text) },
    );
    const text = JSON.stringify([serverId, { ...offer, lists }]);
    const print = hash('sha256', text, 'base64url');
    const personal = this.byPrint.get(print) ?? { serverId, print, offer };
    this.byPrint.set(print, personal, { size: text.length });
    return personal;
  }
}
