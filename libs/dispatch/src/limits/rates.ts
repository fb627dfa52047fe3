import { Injectable } from '@nestjs/common';
import { Errands, Replicas, type Errand } from '@toolway/replicas';
import { Bucket } from './bucket.ts';

/** Replicas tell each other of their calls at once, and then no more often than this. */
export const SHARE_MS = 200;

type Use = [id: string, count: number, calls: number, windowMs: number];

/** The buckets of all rates. Each replica has every one, and fills it with the calls of all. */
@Injectable()
export class Rates {
  private readonly buckets = new Map<string, Bucket>();
  private readonly untold = new Map<string, Use>();
  private readonly used: Errand<Use[]>;
  private readonly levels: Errand<null, Use[]>;
  private pause: NodeJS.Timeout | undefined;

  constructor(
    private readonly replicas: Replicas,
    errands: Errands,
  ) {
    this.used = errands.define('rates.used', (uses: Use[]) => {
      for (const [id, count, calls, windowMs] of uses) this.bucketOf(id, calls, windowMs).level += count;
    });
    this.levels = errands.define<null, Use[]>('rates.levels', () =>
      Array.from(this.buckets, ([id, bucket]): Use => {
        const { level, calls, windowMs } = bucket.drain(bucket.calls, bucket.windowMs);
        return [id, level, calls, windowMs];
      }).filter(([, level]) => level > 0),
    );
  }

  /** A new replica must not bring a fresh allowance. */
  async load(): Promise<void> {
    for (const { result } of await this.levels.gather(null)) {
      for (const [id, level, calls, windowMs] of result) {
        const bucket = this.bucketOf(id, calls, windowMs);
        bucket.level = Math.max(bucket.level, level);
      }
    }
  }

  /** How long until there is room for a call; 0 or less if there is now. */
  waitMs(id: string, calls: number, windowMs: number): number {
    return this.bucketOf(id, calls, windowMs).waitMs;
  }

  /** For a call that `waitMs` has just found room for. */
  count(id: string): void {
    const bucket = this.buckets.get(id);
    if (!bucket) return;
    bucket.level++;
    if (this.replicas.isAlone) return;
    this.untold.set(id, [id, (this.untold.get(id)?.[1] ?? 0) + 1, bucket.calls, bucket.windowMs]);
    this.pause ??= setTimeout(() => this.share(), 0).unref();
  }

  private share(): void {
    this.pause = undefined;
    if (this.untold.size === 0) return;
    this.used.tell([...this.untold.values()]);
    this.untold.clear();
    this.pause = setTimeout(() => this.share(), SHARE_MS).unref();
  }

  private bucketOf(id: string, calls: number, windowMs: number): Bucket {
    let bucket = this.buckets.get(id);
    if (!bucket) this.buckets.set(id, (bucket = new Bucket(calls, windowMs)));
    return bucket.drain(calls, windowMs);
  }
}
