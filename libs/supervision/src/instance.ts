import { describeError } from '@toolway/environment';
import type { Handshake, Upstream } from '@toolway/upstreams';
import { backOffMs } from './back-off.ts';

/** A run this long ends a series of failures. */
const STABLE_MS = 30_000;

export interface InstanceStatus {
  readonly state: 'starting' | 'ready' | 'backing-off' | 'needs-value' | 'stopped';
  /** Why it is not running, with the remedy. It is for admins, and may name paths and hosts. */
  readonly cause?: string;
  /** When it became ready, while it is. */
  readonly readyAt?: number;
}

export interface InstanceHost {
  /** Throws if the definition lacks a value. */
  open(): Upstream;
  onReady(upstream: Upstream, handshake: Handshake): void;
  onStatus(status: InstanceStatus): void;
}

/** A running copy of a server, started again whenever it ends. */
export class Instance {
  status: InstanceStatus = { state: 'starting' };
  /** When its first attempt began, on the clock of `performance.now()`. */
  readonly createdAt = performance.now();
  private upstream: Upstream | undefined;
  private failures = 0;
  private hasEnded = false;
  private readyAt: number | undefined;
  private retry: NodeJS.Timeout | undefined;
  private closing: Promise<unknown>;

  /** `predecessor` ends before this starts, since both may want the same port or lock. */
  constructor(
    private readonly host: InstanceHost,
    predecessor: Promise<void> | undefined,
  ) {
    this.closing = predecessor ?? Promise.resolve();
    void this.start();
  }

  get ready(): Upstream | undefined {
    return this.status.state === 'ready' ? this.upstream : undefined;
  }

  /** It is on its first attempt, or is the connection that this attempt made. */
  get isFirstRun(): boolean {
    return !this.hasEnded && (this.status.state === 'starting' || this.status.state === 'ready');
  }

  /** Whether a call does well to wait: an attempt is under way, or the first after a crash is about to be. */
  get isComing(): boolean {
    const { state } = this.status;
    return state === 'starting' || (state === 'backing-off' && this.failures === 1 && this.readyAt !== undefined);
  }

  async stop(): Promise<void> {
    clearTimeout(this.retry);
    this.enter({ state: 'stopped' });
    await Promise.all([this.closing, this.upstream?.close()]);
  }

  private async start(): Promise<void> {
    await this.closing;
    if (this.isStopped()) return;
    this.readyAt = undefined;
    try {
      this.upstream = this.host.open();
    } catch (error) {
      this.enter({ state: 'needs-value', cause: describeError(error) });
      return;
    }
    const { upstream } = this;
    this.enter({ state: 'starting', cause: this.status.cause });

    const handshake = await upstream.ready.catch(() => undefined);
    if (handshake && !this.isStopped()) {
      this.readyAt = performance.now();
      this.host.onReady(upstream, handshake);
      this.enter({ state: 'ready', readyAt: Date.now() });
    }
    const cause = await upstream.closed;
    this.closing = upstream.close();
    if (!this.isStopped()) this.backOff(cause);
  }

  private backOff(cause: string): void {
    const wasStable = this.readyAt !== undefined && performance.now() - this.readyAt > STABLE_MS;
    this.failures = wasStable ? 1 : this.failures + 1;
    this.hasEnded = true;
    this.retry = setTimeout(() => void this.start(), backOffMs(this.failures));
    this.enter({ state: 'backing-off', cause });
  }

  private isStopped(): boolean {
    return this.status.state === 'stopped';
  }

  private enter(status: InstanceStatus): void {
    this.status = status;
    this.host.onStatus(status);
  }
}
