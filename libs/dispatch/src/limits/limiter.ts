import { Injectable } from '@nestjs/common';
import type { Limited, Principal } from '@toolway/access';
import { RpcCode, RpcError } from '@toolway/protocol';
import type { Server } from '@toolway/servers';
import { SettingsService } from '@toolway/settings';
import { DAY_MS, Quotas } from './quotas.ts';
import { Rates } from './rates.ts';

const MINUTE_MS = 60_000;

export interface Excess {
  readonly scope: Principal['kind'] | 'server';
  readonly limit: 'callsPerMinute' | 'callsPerDay' | 'rateLimit';
  readonly retryAfterMs: number;
}

export class LimitError extends RpcError {
  constructor(
    name: string,
    allowed: string,
    readonly excess: Excess,
  ) {
    const { scope, limit, retryAfterMs } = excess;
    const who = scope === 'anonymous' ? 'Anonymous access' : `The ${scope} "${name}"`;
    const retry = `Try again ${limit === 'callsPerDay' ? 'after midnight UTC' : `in ${Math.ceil(retryAfterMs / 1000)} s`}.`;
    super(RpcCode.Limited, `${who} is at its limit of ${allowed}. ${retry}`, excess);
  }
}

/** For the rate that the settings give every principal, beside any of its own. */
const commonRateOf = (principalId: string): string => `common ${principalId}`;

/** Holds calls to the rates and daily quotas of their key, their user and their server, and to the hub's rate. */
@Injectable()
export class Limiter {
  constructor(
    private readonly quotas: Quotas,
    private readonly rates: Rates,
    private readonly settings: SettingsService,
  ) {}

  /** Counts a call against every limit, or against none: a refused call uses up nothing. */
  admit(principal: Principal, server: Server): void {
    const { limited } = principal;
    const { callsPerMinute, callsPerDay } = server.limits;
    const hasCommonRate = this.settings.current['rateLimit.maxRequests'] > 0;
    if (!hasCommonRate && limited.length === 0 && callsPerMinute === undefined && callsPerDay === undefined) return;
    const refusal = this.excessOf(principal, server);
    if (refusal) throw refusal;
    this.charge(server);
    for (const subject of limited) this.charge(subject);
    if (hasCommonRate) this.rates.count(commonRateOf(principal.id));
  }

  /** Of the limits that a call would exceed now, the one with the longest wait. */
  excessOf(principal: Principal, server: Server): LimitError | undefined {
    const refusals = [
      this.refusalOf('server', server),
      ...principal.limited.map((subject) => this.refusalOf(subject.kind, subject)),
      this.commonRefusalOf(principal),
    ];
    return refusals.filter((one) => one !== undefined).sort((a, b) => b.excess.retryAfterMs - a.excess.retryAfterMs)[0];
  }

  private refusalOf(scope: Excess['scope'], { id, name, limits }: Limited): LimitError | undefined {
    const { callsPerMinute, callsPerDay } = limits;
    if (callsPerDay !== undefined && this.quotas.usedBy(id) >= callsPerDay) {
      const retryAfterMs = DAY_MS - (Date.now() % DAY_MS);
      return new LimitError(name, `${callsPerDay} calls a day`, { scope, limit: 'callsPerDay', retryAfterMs });
    }
    if (callsPerMinute === undefined) return undefined;
    const retryAfterMs = this.rates.waitMs(id, callsPerMinute, MINUTE_MS);
    if (retryAfterMs <= 0) return undefined;
    return new LimitError(name, `${callsPerMinute} calls a minute`, { scope, limit: 'callsPerMinute', retryAfterMs });
  }

  private commonRefusalOf({ id, name, kind }: Principal): LimitError | undefined {
    const { 'rateLimit.maxRequests': calls, 'rateLimit.windowMs': windowMs } = this.settings.current;
    const retryAfterMs = calls > 0 ? this.rates.waitMs(commonRateOf(id), calls, windowMs) : 0;
    if (retryAfterMs <= 0) return undefined;
    return new LimitError(name, `${calls} calls in ${windowMs / 1000} s`, {
      scope: kind,
      limit: 'rateLimit',
      retryAfterMs,
    });
  }

  private charge({ id, limits }: Limited): void {
    if (limits.callsPerDay !== undefined) this.quotas.count(id);
    if (limits.callsPerMinute !== undefined) this.rates.count(id);
  }
}
