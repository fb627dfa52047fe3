import {
  isModern,
  RpcCode,
  RpcError,
  type Caller,
  type JsonText,
  type Reply,
  type RequestOptions,
} from '@toolway/protocol';
import type { Connection } from '@toolway/servers';
import { CallSlots } from './call-slots.ts';
import { ChangeFeed } from './change-feed.ts';
import type { ClientRole } from './client-role.ts';
import { combined } from './dual-era.ts';
import { CLOSED_BY_HUB, Link, type CreateTransport, type Greeting, type LinkOwner } from './link.ts';
import { Liveness } from './liveness.ts';
import type { Mask } from './secrets.ts';
import { causeOf } from './transport.ts';
import type { Era, Handshake, OpenOptions, Upstream } from './upstream.ts';

/** What the search for a server's eras works with. */
export interface LinkOpener {
  /** Throws once the upstream is closed. */
  open(createTransport: CreateTransport, greet: Greeting): Link;
  /** Waits until a link is ready, and from then on sends it requests and ends with it. */
  adopt(link: Link): Promise<void>;
}

/** A server, reached by one link or, over HTTP, by one for each era. */
export class LinkedUpstream implements Upstream {
  readonly ready: Promise<Handshake>;
  readonly closed: Promise<string>;
  private readonly opened: Link[] = [];
  private readonly adopted = new Map<Link, Handshake>();
  private legacy: Link | undefined;
  private modern: Link | undefined;
  /** The link for the hub's own requests. It stays the same, so that the lists do. */
  private primary: Link | undefined;
  private readonly slots: CallSlots | undefined;
  private readonly feed: ChangeFeed;
  private readonly liveness: Liveness;
  private resolveClosed!: (cause: string) => void;
  private closing: Promise<void> | undefined;

  constructor(
    reach: (links: LinkOpener) => Promise<void>,
    private readonly connection: Connection,
    options: OpenOptions,
    role: ClientRole,
    readonly mask: Mask,
  ) {
    this.closed = new Promise((resolve) => (this.resolveClosed = resolve));
    this.slots = connection.maxConcurrency === undefined ? undefined : new CallSlots(connection.maxConcurrency);
    this.feed = new ChangeFeed(options.onNotification);
    this.liveness = new Liveness(() => this.inFlight > 0);
    const owner: LinkOwner = {
      options,
      mask,
      role,
      onNotification: (notification, link) => this.feed.hear(notification, link),
      onRenewed: (link) => this.feed.renew(link),
      onDoubt: (link) => {
        if (this.adopted.has(link)) void this.liveness.check(link);
      },
    };
    const reached = reach({ open: (...how) => this.open(owner, ...how), adopt: (link) => this.adopt(link) });
    this.ready = new Promise((resolve, reject) => {
      reached.then(() => this.begin()).then(resolve, (error: unknown) => this.end(causeOf(error)));
      void this.closed.then((cause) => reject(new Error(cause)));
    });
    // An owner may watch `closed` alone.
    this.ready.catch(() => undefined);
  }

  get pid(): number | undefined {
    return this.opened.at(-1)?.pid;
  }

  get inFlight(): number {
    const sent = (this.legacy?.peer.inFlight ?? 0) + (this.modern?.peer.inFlight ?? 0);
    return sent - this.feed.openStreams + (this.slots?.waiting ?? 0);
  }

  get checksHeaders(): boolean {
    return this.modern !== undefined && this.connection.type !== 'stdio';
  }

  eraFor(caller?: Caller): Era {
    return this.linkFor(caller)?.era ?? 'legacy';
  }

  request(method: string, params: JsonText, options: RequestOptions): Promise<Reply> {
    const link = this.linkFor(options.caller);
    if (!link) return Promise.reject(new RpcError(RpcCode.ServerUnavailable, 'The server is not ready.'));
    // The hub's own requests take no slot, so that a long call does not hold up a list.
    if (!this.slots || !options.caller) return link.request(method, params, options);
    return this.slots.run(method, options, (left) => link.request(method, params, left));
  }

  subscribe(uri: string): Promise<Reply> {
    return this.feed.subscribe(uri);
  }

  unsubscribe(uri: string): void {
    this.feed.unsubscribe(uri);
  }

  close(): Promise<void> {
    return this.end(CLOSED_BY_HUB);
  }

  private linkFor(caller: Caller | undefined): Link | undefined {
    if (!caller || !this.legacy || !this.modern) return this.primary;
    return isModern(caller.revision) ? this.modern : this.legacy;
  }

  private open(owner: LinkOwner, createTransport: CreateTransport, greet: Greeting): Link {
    if (this.closing) throw new Error(CLOSED_BY_HUB);
    const link = new Link(owner, createTransport, greet);
    this.opened.push(link);
    return link;
  }

  private async adopt(link: Link): Promise<void> {
    this.adopted.set(link, await link.ready);
    this[link.era] = link;
    void link.closed.then((cause) => {
      for (const other of this.opened) other.lose(cause);
      return this.end(cause);
    });
  }

  private async begin(): Promise<Handshake> {
    const [primary, secondary] = [this.modern, this.legacy].filter((link) => link !== undefined);
    const handshake = primary && this.adopted.get(primary);
    if (!handshake || this.closing) throw new Error(CLOSED_BY_HUB);
    this.primary = primary;
    if (this.connection.type !== 'stdio' && this.connection.enableKeepAlive) {
      this.liveness.keepAlive(this.adopted, this.connection.keepAliveInterval);
    }
    const other = secondary && this.adopted.get(secondary);
    const whole = other ? combined(handshake, other) : handshake;
    await this.feed.start({ legacy: this.legacy, modern: this.modern }, whole.capabilities);
    return whole;
  }

  private end(cause: string): Promise<void> {
    if (this.closing) return this.closing;
    this.resolveClosed(cause);
    this.feed.stop();
    this.liveness.stop();
    this.closing = Promise.all(this.opened.map((link) => link.close())).then(() => undefined);
    return this.closing;
  }
}
