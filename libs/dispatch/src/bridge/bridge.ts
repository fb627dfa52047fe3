import { Injectable } from '@nestjs/common';
import { isModern, membersOf, toJsonText, withMembers, type Payload, type Reply } from '@toolway/protocol';
import { ViewsService } from '@toolway/view';
import type { Context } from '../context.ts';
import { needsInput, type Exchange, type Place } from './exchange.ts';
import { legacyRequest } from './legacy-request.ts';
import { checkPagesAccepted, legacyReply, modernReply } from './other-era.ts';
import { Parking } from './parking.ts';
import { checkQuestions } from './permitted.ts';
import { refusedState, RequestStates } from './request-states.ts';
import { runRounds } from './rounds.ts';

interface EarlierRound {
  readonly replicaId: string;
  readonly instanceId: string;
  readonly parked: Place | undefined;
}

/** Joins a client of either era to a server of either era. Whatever the pair, the server runs a call once. */
@Injectable()
export class Bridge {
  constructor(
    private readonly states: RequestStates,
    private readonly parking: Parking,
    private readonly views: ViewsService,
  ) {}

  /** Where a modern client's retry must go. */
  earlierRoundOf({ revision }: Context, { value }: Payload): EarlierRound | undefined {
    if (value.requestState == null || !isModern(revision)) return undefined;
    const { id, replicaId, instanceId } = this.states.open(value.requestState);
    return { replicaId, instanceId, parked: this.parking.placeOf(id) };
  }

  carry(exchange: Exchange): Promise<Reply> {
    const { context, upstream, method, options } = exchange;
    const isServerModern = upstream.eraFor(context) === 'modern';
    if (!isModern(context.revision)) {
      if (!isServerModern) return legacyRequest(exchange, options);
      const viewNow = () => this.views.of(context.endpoint, context.principal);
      return runRounds(exchange, viewNow).then((reply) => legacyReply(method, reply));
    }

    const state = this.states.spend(exchange);
    if (isServerModern && (!state || state.inner !== undefined)) return this.passOn(exchange, state?.inner);
    const parked = state && this.parking.take(state.id);
    if (state && !parked) throw refusedState('its call is no longer open');
    checkPagesAccepted(exchange.given);
    return this.parking.attend(exchange, parked).then((reply) => modernReply(context, reply));
  }

  private async passOn(exchange: Exchange, requestState: string | undefined): Promise<Reply> {
    const { upstream, method, given, params, options } = exchange;
    const inputResponses = 'inputResponses' in given.value ? membersOf(given.text).get('inputResponses') : undefined;
    const sent = (inputResponses ?? requestState) ? withMembers(params, { inputResponses, requestState }) : params;
    const reply = await upstream.request(method, sent, options);
    if (!needsInput(reply)) return reply;
    checkQuestions(exchange, reply);
    if (reply.value.requestState == null) return reply;
    const { text } = this.states.seal(exchange, membersOf(reply.text).get('requestState'));
    return { ...reply, text: withMembers(reply.text, { requestState: toJsonText(text) }) };
  }
}
