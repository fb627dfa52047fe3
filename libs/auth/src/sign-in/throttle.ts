import { Injectable } from '@nestjs/common';
import { Errands, type Errand } from '@toolway/replicas';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { refuseAttempt } from '../source-limit.ts';

type Counts = ReturnType<RateLimiterMemory['dump']>[];

/** Bounds guesses at passwords. A name that does not exist is counted like any other. */
@Injectable()
export class Throttle {
  private readonly bySource = new RateLimiterMemory({ points: 50, duration: 300 });
  // The narrowest comes first, so that one address cannot use up a name's attempts and lock its user out.
  private readonly limiters = [
    new RateLimiterMemory({ points: 5, duration: 300 }),
    this.bySource,
    new RateLimiterMemory({ points: 50, duration: 900 }),
  ];

  private readonly tried: Errand<string[]>;
  private readonly succeeded: Errand<string[]>;
  private readonly counted: Errand<null, Counts>;

  /** Each replica counts the attempts on all. */
  constructor(errands: Errands) {
    this.tried = errands.define('sign-in.tried', async (keys: string[]) => {
      for (const [at, limiter] of this.limiters.entries()) await limiter.penalty(keys[at] ?? '');
    });
    this.succeeded = errands.define('sign-in.succeeded', (keys: string[]) => this.forgive(keys));
    this.counted = errands.define<null, Counts>('sign-in.counts', () => this.limiters.map((limiter) => limiter.dump()));
  }

  /** A new replica must not bring fresh attempts. The oldest has heard the most, so its counts are taken last. */
  async load(): Promise<void> {
    for (const { result } of (await this.counted.gather(null)).toReversed()) {
      for (const [at, counts] of result.entries()) this.limiters[at]?.restore(counts);
    }
  }

  /** An attempt is counted before it is tried, or a burst would be over before its first failure. */
  async attempt(username: string, source: string | undefined, isRight: () => Promise<boolean>): Promise<boolean> {
    const keys = [JSON.stringify([username, source]), source ?? '', username];
    // An address that is shut out must not fill memory with one name after another.
    const used = await this.bySource.get(source ?? '');
    if (used?.remainingPoints === 0) refuseAttempt(used);
    for (const [at, limiter] of this.limiters.entries()) await limiter.consume(keys[at] ?? '').catch(refuseAttempt);
    this.tried.tell(keys);
    if (!(await isRight())) return false;
    await this.forgive(keys);
    this.succeeded.tell(keys);
    return true;
  }

  private async forgive(keys: readonly string[]): Promise<void> {
    for (const [at, limiter] of this.limiters.entries()) {
      await (at === 0 ? limiter.delete(keys[at] ?? '') : limiter.reward(keys[at] ?? ''));
    }
  }
}
