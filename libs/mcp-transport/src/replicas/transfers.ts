import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import type { HeldElsewhere } from '@toolway/dispatch';
import { describeError } from '@toolway/environment';
import {
  errorOf,
  parseMessage,
  requestText,
  RpcCode,
  RpcError,
  type JsonText,
  type Reply,
  type Request,
} from '@toolway/protocol';
import { Errands, type Errand } from '@toolway/replicas';
import type { OpenRequest, Terms } from '../open-request.ts';
import { NO_STREAM, unanswered } from '../sessions/questions.ts';
import { Visits, type PackedVisit } from '../visits.ts';
import { FollowUps } from './follow-ups.ts';
import { unpackReply, type PackedReply } from './packed-reply.ts';

export interface Transfer {
  readonly visit: PackedVisit;
  readonly terms: Terms;
  readonly sessionId: string | undefined;
  readonly message: JsonText;
}

/** For the client, on the way to the answer. */
export interface Interim {
  readonly message: JsonText;
  readonly isNeeded: boolean;
}

/** Has another replica answer a request whose connection stays here. */
@Injectable()
export class Transfers {
  /** Served by `ReplicaHost`. */
  readonly errand: Errand<Transfer, PackedReply, Interim>;

  constructor(
    private readonly visits: Visits,
    private readonly followUps: FollowUps,
    errands: Errands,
  ) {
    this.errand = errands.define('calls.transfer');
  }

  /** Never rejects. Resolves with nothing if that replica is stopping, and so has not run the request. */
  async pass(request: OpenRequest, { id, method, params }: Request, held: HeldElsewhere): Promise<Reply | undefined> {
    const { revision, capabilities, logLevel, session, signal } = request;
    const cancelled = new AbortController();
    if (signal.reason !== undefined) cancelled.abort(signal.reason);
    signal.onCancel = (reason) => cancelled.abort(reason);
    const visit = this.visits.pack(request);
    const transfer = {
      // The other replica's span then continues this one's trace.
      visit: { ...visit, headers: { ...visit.headers, ...request.span?.carrier } },
      terms: { revision, capabilities, logLevel },
      sessionId: session?.transport === 'http' ? session.id : undefined,
      message: requestText(id, method, params.text),
    };
    const onEvent = (interim: Interim): void => this.relay(request, interim);
    try {
      return unpackReply(await this.errand.ask(held.replica, transfer, { onEvent, signal: cancelled.signal }));
    } catch (error) {
      if (signal.reason !== undefined) return errorOf(new RpcError(RpcCode.Cancelled, signal.reason));
      if (error instanceof HubError && error.code === 'not_ready') return undefined;
      held.recordFailure?.();
      const cause = `The call needs what another replica holds, and may have run there. ${describeError(error)}`;
      return errorOf(new RpcError(RpcCode.ServerUnavailable, cause));
    } finally {
      signal.onCancel = undefined;
    }
  }

  private relay({ outlet, session }: OpenRequest, { message, isNeeded }: Interim): void {
    if (!isNeeded) return outlet?.offer(message);
    if (outlet?.send(message) || !session) return;
    const question = parseMessage(message);
    if (!Array.isArray(question) && question.kind === 'request') {
      this.followUps.answer(session, { ...unanswered(NO_STREAM), id: question.id });
    }
  }
}
