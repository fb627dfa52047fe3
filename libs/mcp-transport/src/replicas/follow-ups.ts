import { Injectable } from '@nestjs/common';
import { membersOf, type JsonText, type Notification, type Response } from '@toolway/protocol';
import { Errands, Replicas, type Errand } from '@toolway/replicas';
import { askerOf } from '../sessions/questions.ts';
import type { Session } from '../sessions/session.ts';
import { SessionsService } from '../sessions/sessions.service.ts';
import { packReply, unpackReply, type PackedReply } from './packed-reply.ts';

interface Cancellation {
  readonly requestId: JsonText | undefined;
  readonly reason: string;
}

const MAX_REASON_LENGTH = 1000;

/** Brings a legacy client's answers and cancellations to the call that they concern, on whichever replica. */
@Injectable()
export class FollowUps {
  private readonly answered: Errand<{ id: string; questionId: JsonText; reply: PackedReply }>;
  private readonly cancelled: Errand<{ id: string } & Cancellation>;

  constructor(
    private readonly replicas: Replicas,
    sessions: SessionsService,
    errands: Errands,
  ) {
    this.answered = errands.define('calls.answer', ({ id, questionId, reply }) =>
      sessions.peek(id)?.questions?.answer({ ...unpackReply(reply), id: questionId }),
    );
    this.cancelled = errands.define('calls.cancel', ({ id, ...what }) => withdraw(sessions.peek(id), what));
  }

  answer(session: Session, response: Response): void {
    const asker = this.replicas.find(askerOf(response.id));
    if (asker) this.answered.tell({ id: session.id, questionId: response.id, reply: packReply(response) }, [asker]);
    else session.questions?.answer(response);
  }

  heed(session: Session, { method, params }: Notification): void {
    if (method !== 'notifications/cancelled') return;
    const { reason } = params.value;
    const cancellation = {
      requestId: membersOf(params.text).get('requestId'),
      reason: typeof reason === 'string' ? reason.slice(0, MAX_REASON_LENGTH) : 'The client cancelled the request.',
    };
    withdraw(session, cancellation);
    // To all, since the client chose the id, and it says nothing of where the request is.
    if (session.transport === 'http') this.cancelled.tell({ id: session.id, ...cancellation });
  }
}

function withdraw(session: Session | undefined, { requestId, reason }: Cancellation): void {
  for (const request of session?.requests ?? []) if (request.id === requestId) request.withdraw(reason);
}
