import { Injectable } from '@nestjs/common';
import { RpcCode, RpcError, toJsonText, type Reply } from '@toolway/protocol';
import { SettingsService } from '@toolway/settings';
import type { Exchange, Place } from './exchange.ts';
import { ParkedCall } from './parked-call.ts';
import { RequestStates } from './request-states.ts';

const MAX_PARKED = 2000;
const MAX_PARKED_PER_PRINCIPAL = 200;

/** Holds the calls that wait for a modern client's retry. */
@Injectable()
export class Parking {
  private readonly parked = new Map<string, { call: ParkedCall; principalId: string; timer: NodeJS.Timeout }>();

  constructor(
    private readonly states: RequestStates,
    private readonly settings: SettingsService,
  ) {}

  placeOf(stateId: string): Place | undefined {
    return this.parked.get(stateId)?.call.place;
  }

  take(stateId: string): ParkedCall | undefined {
    const found = this.parked.get(stateId);
    this.parked.delete(stateId);
    clearTimeout(found?.timer);
    return found?.call;
  }

  abandonCallsOf(isRevoked: (principalId: string) => boolean): void {
    for (const [id, { principalId }] of this.parked)
      if (isRevoked(principalId)) this.take(id)?.abandon('The key was revoked.');
  }

  /** Resolves with the server's reply, or with `input_required` once the call is parked. */
  async attend(exchange: Exchange, call = new ParkedCall(exchange)): Promise<Reply> {
    const outcome = await call.attend(exchange);
    if (typeof outcome !== 'string') return outcome;

    const principalId = exchange.context.principal.id;
    const own = [...this.parked.values()].filter((other) => other.principalId === principalId).length;
    if (own >= MAX_PARKED_PER_PRINCIPAL || this.parked.size >= MAX_PARKED) {
      const cause = `Too many calls wait for input: ${MAX_PARKED_PER_PRINCIPAL} may for one key, and ${MAX_PARKED} in all.`;
      call.abandon(cause);
      throw new RpcError(RpcCode.Refused, cause);
    }
    const { id, text: state } = this.states.seal(exchange);
    const timer = setTimeout(
      () => this.take(id)?.abandon('The client did not answer in time.'),
      this.settings.current['calls.questionTimeoutMs'],
    ).unref();
    this.parked.set(id, { call, principalId, timer });
    const text = `{"resultType":"input_required","inputRequests":${outcome},"requestState":${toJsonText(state)}}`;
    return { kind: 'result', value: { resultType: 'input_required' }, text };
  }
}
