import { setTimeout as sleep } from 'node:timers/promises';
import { programOf } from '@toolway/servers';
import { failureOf, type Failure, type Handshake, type Upstream } from '@toolway/upstreams';
import { fetchesPackage } from './package-runners.ts';
import type { Plan } from './plan.ts';
import type { RunHooks, Runner } from './runner.ts';
import type { Turn } from './start-pacer.ts';

const DRAIN_POLL_MS = 25;
/** A runner whose package is in its cache starts it sooner. */
const DOWNLOAD_AFTER_MS = 3000;

/** What a run that is starting waits for, if not for the server itself. */
export type Phase = 'queued' | 'downloading';

export interface RunOwner {
  readonly hooks: RunHooks;
  /** The other runs that are connected to the same process. */
  neighbours(): Run[];
  onPhase(): void;
  onReady(): void;
  onFailure(failure: Failure): void;
}

/** One life of an instance: one process, or one connection. Its owner hears nothing of it once it is told to end. */
export class Run {
  upstream: Upstream | undefined;
  handshake: Handshake | undefined;
  /** Calls that have been given this run, whether or not one of their requests is open just now. */
  leases = 0;
  /** On the clock of `performance.now()`. */
  openedAt = 0;
  /** The same moment, in milliseconds since 1970. */
  startedAt: number | undefined;
  readonly hasProcess: boolean;
  private isDownloading = false;
  private isUrgent = false;
  private turn: Turn | undefined;
  private downloadTimer: NodeJS.Timeout | undefined;
  private closing: Promise<void> | undefined;
  private isForced = false;

  /** It starts once `predecessor` has ended, since both may want the same port or lock. */
  constructor(
    readonly plan: Plan,
    private readonly runner: Runner,
    private readonly owner: RunOwner,
    private readonly predecessor: Promise<void>,
    private readonly mayDownload: boolean,
  ) {
    this.hasProcess = programOf(plan.connection) !== undefined;
    void predecessor.then(() => this.enqueue());
  }

  get phase(): Phase | undefined {
    if (this.turn?.isWaiting) return 'queued';
    return this.isDownloading && !this.handshake ? 'downloading' : undefined;
  }

  get isBusy(): boolean {
    return this.leases > 0 || (this.upstream?.inFlight ?? 0) > 0;
  }

  /** Someone waits for it, so it does not wait its turn. */
  hurry(): void {
    this.isUrgent = true;
    this.turn?.hurry();
  }

  /** Lets its calls finish, unless forced, and resolves when nothing is left of it. */
  end(force = false): Promise<void> {
    this.isForced ||= force;
    if (!this.closing) this.runner.track((this.closing = this.close()));
    return this.closing;
  }

  private enqueue(): void {
    if (this.closing) return;
    if (this.hasProcess) this.turn = this.runner.pacer.enqueue(() => this.open());
    else this.open();
    if (this.isUrgent) this.turn?.hurry();
  }

  private open(): void {
    if (this.closing) return;
    this.openedAt = performance.now();
    this.startedAt = Date.now();
    try {
      this.upstream = this.runner.open(this.plan, this.owner.hooks);
    } catch (error) {
      this.fail(failureOf(error));
      return;
    }
    const program = programOf(this.plan.connection);
    if (this.mayDownload && program && fetchesPackage(program)) {
      this.downloadTimer = setTimeout(() => {
        this.isDownloading = true;
        this.owner.onPhase();
      }, DOWNLOAD_AFTER_MS);
    }
    void this.upstream.closed.then((failure) => this.fail(failure));
    void this.upstream.ready.then(
      (handshake) => {
        this.leaveStart();
        this.handshake = handshake;
        if (!this.closing) this.owner.onReady();
      },
      () => undefined,
    );
  }

  private fail(failure: Failure): void {
    const isNews = !this.closing;
    void this.end(true);
    if (isNews) this.owner.onFailure(failure);
  }

  private leaveStart(): void {
    this.turn?.end();
    clearTimeout(this.downloadTimer);
  }

  private async close(): Promise<void> {
    this.leaveStart();
    const began = performance.now();
    const isInUse = (): boolean =>
      this.isBusy || (this.hasProcess && this.owner.neighbours().some((run) => run.isBusy));
    while (!this.isForced && isInUse() && performance.now() - began < this.runner.drainTimeoutMs) {
      await sleep(DRAIN_POLL_MS);
    }
    await Promise.all([this.predecessor, this.upstream?.close()]);
  }
}
