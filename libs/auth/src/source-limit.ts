import { HubError } from '@toolway/access';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';

export function refuseAttempt(outcome: unknown): never {
  if (!(outcome instanceof RateLimiterRes)) throw outcome;
  const seconds = String(Math.ceil(outcome.msBeforeNext / 1000));
  throw new HubError('too_many_requests', `Too many attempts. Try again in ${seconds} s.`, { 'retry-after': seconds });
}

/** Bounds, on one replica, how often an address may do something that needs no credential. */
export class SourceLimit {
  private readonly limiter: RateLimiterMemory;

  constructor(perMinute: number) {
    this.limiter = new RateLimiterMemory({ points: perMinute, duration: 60 });
  }

  async count(source: string | undefined): Promise<void> {
    await this.limiter.consume(source ?? '').catch(refuseAttempt);
  }
}
