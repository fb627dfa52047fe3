import {
  isModern,
  RpcCode,
  RpcError,
  type Caller,
  type JsonText,
  type Reply,
  type RequestOptions,
} from '@toolway/protocol';
import { isRemote, type Connection } from '@toolway/servers';
import { CallSlots } from './call-slots.ts';
import { ChangeFeed } from './change-feed.ts';
import type { ClientRole } from './client-role.ts';
import { combined } from './dual-era.ts';
import { closedByHub, type Failure } from './failure.ts';
import { Link, type CreateTransport, type Greeting, type LinkOwner } from './link.ts';
import { isProbe, Liveness } from './liveness.ts';
import type { ManagedProcess } from './managed-process.ts';
import type { Mask } from './secrets.ts';
import { causeOf, failureOf } from './transport.ts';
import type { Era, Handshake, OpenOptions, ProbeTimes, Upstream } from './upstream.ts';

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
  readonly closed: Promise<Failure>;
  private readonly opened: Link[] = [];
  private readonly adopted = new Map<Link, Handshake>();
  private legacy: Link | undefined;
  private modern: Link | undefined;
  /** The link for the hub's own requests. It stays the same, so that the lists do. */
  private primary: Link | undefined;
  private readonly slots: CallSlots | undefined;
  private readonly feed: ChangeFeed;
  private readonly liveness: Liveness;
  private resolveClosed!: (failure: Failure) => void;
  private closing: Promise<void> | undefined;

  constructor(
    reach: (links: LinkOpener) => Promise<void>,
    private readonly connection: Connection,
    private readonly options: OpenOptions,
    role: ClientRole,
    readonly mask: Mask,
    private readonly managed?: ManagedProcess,
  ) {
    this.closed = new Promise((resolve) => (this.resolveClosed = resolve));
    this.slots = connection.maxConcurrency === undefined ? undefined : new CallSlots(connection.maxConcurrency);
    this.feed = new ChangeFeed(options.onNotification);
    this.liveness = new Liveness(
      () => this.probeTimes(),
      () => this.allWorkNow(),
      options.onHealth,
    );
    const owner: LinkOwner = {
      options,
      mask,
      role,
      onNotification: (notification, link) => this.feed.hear(notification, link),
      onRenewed: (link) => this.feed.renew(link),
      onDoubt: (link) => {
        if (this.adopted.has(link)) void this.liveness.examine();
      },
    };
    const links: LinkOpener = { open: (...how) => this.open(owner, ...how), adopt: (link) => this.adopt(link) };
    const reached = managed ? managed.start().then(() => reach(links)) : reach(links);
    void managed?.ended.then((failure) => this.lose(failure));
    this.ready = new Promise((resolve, reject) => {
      reached.then(() => this.begin()).then(resolve, (error: unknown) => this.blame(failureOf(error)));
      void this.closed.then(reject);
    });
    // An owner may watch `closed` alone.
    this.ready.catch(() => undefined);
  }

  get pid(): number | undefined {
    return (this.managed ?? this.opened.at(-1))?.pid;
  }

  get inFlight(): number {
    return (this.legacy?.peer.calls ?? 0) + (this.modern?.peer.calls ?? 0) + (this.slots?.waiting ?? 0);
  }

  get hasSubscriptions(): boolean {
    return this.feed.hasSubscriptions;
  }

  get checksHeaders(): boolean {
    return this.modern !== undefined && this.connection.type !== 'stdio';
  }

  workNow(): () => boolean {
    const work = this.opened.flatMap(({ peer }) =>
      peer.awaited.flatMap(({ id, method, options }) =>
        options.caller || (method.endsWith('/list') && !isProbe(options)) ? { peer, id } : [],
      ),
    );
    return () => work.some(({ peer, id }) => peer.awaits(id));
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
    return this.end(closedByHub());
  }

  private linkFor(caller: Caller | undefined): Link | undefined {
    if (!caller || !this.legacy || !this.modern) return this.primary;
    return isModern(caller.revision) ? this.modern : this.legacy;
  }

  private open(owner: LinkOwner, createTransport: CreateTransport, greet: Greeting): Link {
    if (this.closing) throw closedByHub();
    const link = new Link(owner, createTransport, greet);
    this.opened.push(link);
    return link;
  }

  private async adopt(link: Link): Promise<void> {
    this.adopted.set(link, await link.ready);
    this[link.era] = link;
    if (!this.closing) this.liveness.watch(link);
    void link.closed.then((failure) => this.blame(failure));
  }

  private async begin(): Promise<Handshake> {
    const [primary, secondary] = [this.modern, this.legacy].filter((link) => link !== undefined);
    const handshake = primary && this.adopted.get(primary);
    if (!handshake || this.closing) throw closedByHub();
    this.primary = primary;
    const other = secondary && this.adopted.get(secondary);
    const whole = other ? combined(handshake, other) : handshake;
    await this.feed.start({ legacy: this.legacy, modern: this.modern }, whole.capabilities);
    return whole;
  }

  private allWorkNow(): () => boolean {
    const work = [this, ...(this.options.neighbours?.() ?? [])].map((upstream) => upstream.workNow());
    return () => work.some((isOpen) => isOpen());
  }

  private probeTimes(): ProbeTimes {
    const { connection } = this;
    const times = this.options.probeTimes();
    const hasOwn = isRemote(connection) && connection.enableKeepAlive;
    return hasOwn ? { ...times, intervalMs: connection.keepAliveInterval } : times;
  }

  private async blame(failure: Failure): Promise<void> {
    this.lose(this.managed && !this.closing ? await this.managed.causeOf(failure) : failure);
  }

  private lose(failure: Failure): void {
    for (const link of this.opened) link.lose(failure);
    void this.end(failure);
  }

  private end(failure: Failure): Promise<void> {
    if (this.closing) return this.closing;
    this.resolveClosed(this.managed?.tail.explain(failure) ?? failure);
    this.feed.stop();
    this.liveness.stop();
    this.closing = Promise.all(this.opened.map((link) => link.close()))
      .then(() => this.managed?.stop())
      .catch((error: unknown) => this.options.onOutput(`The server could not be stopped cleanly: ${causeOf(error)}`));
    return this.closing;
  }
}
