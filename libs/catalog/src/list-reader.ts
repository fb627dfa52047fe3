import { describeError } from '@toolway/environment';
import { RpcCode, RpcError, type JsonText } from '@toolway/protocol';
import { backOffMs } from '@toolway/supervision';
import { listAll, type Upstream } from '@toolway/upstreams';
import { KINDS, type Kind } from './kinds.ts';
import { listingOf, type Listing } from './offer.ts';

const LIST_TIMEOUT_MS = 60_000;
/** A server that announces changes without end is read at this pace. */
const PAUSE_MS = 100;

export interface ListHandlers {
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
    let listing: Listing;
    try {
      const { items, warnings } = await this.fetch();
      listing = await listingOf(this.kind, items, warnings, this.handlers.previous());
      this.failures = 0;
    } catch (error) {
      listing = { items: this.handlers.previous()?.items ?? [], problems: [this.upstream.mask(describeError(error))] };
      this.failures++;
    }
    if (this.isStopped()) return;
    this.isUnread = false;
    this.pause = setTimeout(() => this.resume(), this.failures ? backOffMs(this.failures) : PAUSE_MS);
    this.handlers.onRead(listing);
  }

  private fetch(): Promise<{ items: JsonText[]; warnings: string[] }> {
    return listAll(this.upstream, KINDS[this.kind].method, this.kind, LIST_TIMEOUT_MS).catch((error: unknown) => {
      // Many servers with resources have no method for templates.
      if (error instanceof RpcError && error.code === RpcCode.MethodNotFound) return { items: [], warnings: [] };
      throw error;
    });
  }

  private resume(): void {
    if (this.state === 'stale' || this.failures > 0) void this.read();
    else this.state = 'idle';
  }

  private isStopped(): boolean {
    return this.state === 'stopped';
  }
}
