import { describeError } from '@toolway/environment';
import { RpcCode, RpcError } from '@toolway/protocol';
import { backOffMs } from '@toolway/supervision';
import { listAll, type Upstream, type WholeList } from '@toolway/upstreams';
import { hubsNamedIn } from './hub-trail.ts';
import { KINDS, type Kind } from './kinds.ts';
import { listingOf, type Listing } from './offer.ts';

const LIST_TIMEOUT_MS = 60_000;
/** A server that announces changes without end is read at this pace. */
const PAUSE_MS = 100;
/** A list whose server announces no change is read again when its time is up, within these bounds. */
const MIN_TTL_MS = 30_000;
const MAX_TTL_MS = 86_400_000;

const NO_LIST: WholeList = { items: [], warnings: [], ttlMs: undefined, meta: undefined };
const LOOP =
  'The server is a hub that leads back to this one, so nothing of it is offered. Remove it from one of them.';

export interface ListHandlers {
  readonly hubId: string;
  /** The server says when this list changes. */
  readonly isAnnounced: boolean;
  previous(): Listing | undefined;
  /** After a failure, the previous items with its cause as their problem. */
  onRead(listing: Listing): void;
}

/** Reads one list over one connection: once at a time, again when it may have changed, and again after a failure. */
export class ListReader {
  /** Until the first read has succeeded or failed. */
  isUnread = true;
  private state: 'idle' | 'busy' | 'stale' | 'stopped' = 'idle';
  private failures = 0;
  private pause: NodeJS.Timeout | undefined;

  constructor(
    private readonly upstream: Upstream,
    private readonly kind: Kind,
    private readonly handlers: ListHandlers,
  ) {}

  get hasSucceeded(): boolean {
    return !this.isUnread && this.failures === 0;
  }

  refresh(): void {
    if (this.state === 'busy') this.state = 'stale';
    else if (this.state === 'idle') void this.read();
  }

  stop(): void {
    this.state = 'stopped';
    clearTimeout(this.pause);
  }

  private async read(): Promise<void> {
    this.state = 'busy';
    clearTimeout(this.pause);
    let listing: Listing;
    try {
      const list = await this.fetch();
      const hubs = hubsNamedIn(list.meta);
      listing = hubs?.includes(this.handlers.hubId)
        ? { items: [], problems: [LOOP] }
        : { ...(await listingOf(this.kind, list, this.upstream.checksHeaders, this.handlers.previous())), hubs };
      this.failures = 0;
    } catch (error) {
      listing = { items: this.handlers.previous()?.items ?? [], problems: [this.upstream.mask(describeError(error))] };
      this.failures++;
    }
    if (this.isStopped()) return;
    this.isUnread = false;
    this.pause = setTimeout(() => this.resume(listing), this.failures ? backOffMs(this.failures) : PAUSE_MS);
    this.handlers.onRead(listing);
  }

  private fetch(): Promise<WholeList> {
    return listAll(this.upstream, KINDS[this.kind].method, this.kind, LIST_TIMEOUT_MS).catch((error: unknown) => {
      // Many servers with resources have no method for templates.
      if (error instanceof RpcError && error.code === RpcCode.MethodNotFound) return NO_LIST;
      throw error;
    });
  }

  private resume({ ttlMs }: Listing): void {
    if (this.state === 'stale' || this.failures > 0) return void this.read();
    this.state = 'idle';
    if (ttlMs === undefined || this.handlers.isAnnounced) return;
    // The spec's "Caching" demands jitter, so that replicas do not all ask at once.
    const waitMs = Math.min(Math.max(ttlMs, MIN_TTL_MS), MAX_TTL_MS) * (0.75 + Math.random() / 4);
    this.pause = setTimeout(() => this.refresh(), waitMs);
  }

  private isStopped(): boolean {
    return this.state === 'stopped';
  }
}
