import { Injectable } from '@nestjs/common';
import type { Limited, Principal } from '@toolway/access';
import { RpcCode, RpcError } from '@toolway/protocol';
import type { Server } from '@toolway/servers';
import { DAY_MS, Quotas } from './quotas.ts';

const MINUTE_MS = 60_000;

/** A token bucket that holds a minute's calls. */
interface Bucket {
  /** Calls that have not yet drained away. */
  level: number;
  at: number;
}

export interface Excess {
  readonly scope: 'key' | 'user' | 'server';
  readonly limit: 'callsPerMinute' | 'callsPerDay';
  readonly retryAfterMs: number;
}

export class LimitError extends RpcError {
  constructor(
    { name, limits }: Limited,
    readonly excess: Excess,
  ) {
    const { scope, limit, retryAfterMs } = excess;
    const allowed = `${limits[limit] ?? 0} calls a ${limit === 'callsPerDay' ? 'day' : 'minute'}`;
    const retry = `Try again ${limit === 'callsPerDay' ? 'after midnight UTC' : `in ${Math.ceil(retryAfterMs / 1000)} s`}.`;
    super(RpcCode.Limited, `The ${scope} "${name}" is at its limit of ${allowed}. ${retry}`, excess);
  }
}

/** Holds calls to the rates and daily quotas of their key, their user and their server. */
@Injectable()
export class Limiter {
  private readonly buckets = new Map<string, Bucket>();

  constructor(private readonly quotas: Quotas) {}

  /** Counts a call against every limit, or against none: a refused call uses up nothing. */
  admit(principal: Principal, server: Server): void {
    const { limited = [] } = principal;
    const { callsPerMinute, callsPerDay } = server.limits;
    if (limited.length === 0 && callsPerMinute === undefined && callsPerDay === undefined) return;
    const refusal = this.excessOf(principal, server);
    if (refusal) throw refusal;
    this.charge(server);
    for (const subject of limited) this.charge(subject);
  }

  /** Of the limits that a call would exceed now, the one with the longest wait. */
  excessOf({ limited = [] }: Principal, server: Server): LimitError | undefined {
    const now = performance.now();
    let refusal = this.refusalOf('server', server, now);
    for (const subject of limited) {
      const other = this.refusalOf(subject.kind, subject, now);
      if (other && other.excess.retryAfterMs > (refusal?.excess.retryAfterMs ?? 0)) refusal = other;
    }
    return refusal;
  }

  private refusalOf(scope: Excess['scope'], subject: Limited, now: number): LimitError | undefined {
    const { callsPerMinute, callsPerDay } = subject.limits;
    if (callsPerDay !== undefined && this.quotas.usedBy(subject.id) >= callsPerDay) {
      return new LimitError(subject, { scope, limit: 'callsPerDay', retryAfterMs: DAY_MS - (Date.now() % DAY_MS) });
    }
    if (callsPerMinute === undefined) return undefined;
    let bucket = this.buckets.get(subject.id);
    if (!bucket) this.buckets.set(subject.id, (bucket = { level: 0, at: now }));
    const drained = ((now - bucket.at) * callsPerMinute) / MINUTE_MS;
    // The limit may have been lowered since.
    bucket.level = Math.max(Math.min(bucket.level, callsPerMinute) - drained, 0);
    bucket.at = now;
    const retryAfterMs = Math.ceil(((bucket.level + 1 - callsPerMinute) * MINUTE_MS) / callsPerMinute);
    return retryAfterMs > 0 ? new LimitError(subject, { scope, limit: 'callsPerMinute', retryAfterMs }) : undefined;
  }

  private charge({ id, limits }: Limited): void {
    if (limits.callsPerDay !== undefined) this.quotas.count(id);
    const bucket = limits.callsPerMinute === undefined ? undefined : this.buckets.get(id);
    if (bucket) bucket.level++;
  }
}
