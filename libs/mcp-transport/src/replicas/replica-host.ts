import { Injectable } from '@nestjs/common';
import { Subscriptions } from '@toolway/dispatch';
import { parseMessage, type Request } from '@toolway/protocol';
import type { Asker } from '@toolway/replicas';
import { Supervisor } from '@toolway/supervision';
import { Inbox } from '../inbox.ts';
import type { Outlet } from '../open-request.ts';
import { SessionFinder } from '../sessions/session-finder.ts';
import { SessionsService } from '../sessions/sessions.service.ts';
import { Visits, type PackedVisit } from '../visits.ts';
import { packReply, type PackedReply } from './packed-reply.ts';
import { SessionCopies, type Wish } from './session-copies.ts';
import { Transfers, type Interim, type Transfer } from './transfers.ts';

/** Acts for clients that have come to another replica. Their access is checked here again. */
@Injectable()
export class ReplicaHost {
  constructor(
    private readonly inbox: Inbox,
    private readonly visits: Visits,
    private readonly sessions: SessionsService,
    private readonly finder: SessionFinder,
    private readonly subscriptions: Subscriptions,
    supervisor: Supervisor,
    transfers: Transfers,
    copies: SessionCopies,
  ) {
    transfers.errand.serve((transfer, asker) => supervisor.started.then(() => this.answer(transfer, asker)));
    copies.wished.serve(({ id, visit, wish }) => this.grant(id, visit, wish));
  }

  private async answer(
    transfer: Transfer,
    { emit, isBehind, signal, checkFresh }: Asker<Interim>,
  ): Promise<PackedReply> {
    checkFresh();
    this.inbox.checkOpen();
    const visit = this.visits.unpack(transfer.visit);
    const session = transfer.sessionId === undefined ? undefined : await this.finder.find(transfer.sessionId, visit);
    const message = parseMessage(transfer.message) as Request;
    const outlet: Outlet = {
      offer: (message) => {
        if (!isBehind()) emit({ message, isNeeded: false });
      },
      send: (message) => {
        emit({ message, isNeeded: true });
        return true;
      },
    };
    const request = this.inbox.requestOf(message.id, { visit, terms: transfer.terms, session }, outlet);
    request.isTransferred = true;
    request.isMovable = false;
    const withdraw = (): void => request.withdraw(String(signal.reason));
    if (signal.aborted) withdraw();
    signal.addEventListener('abort', withdraw);
    return packReply(await this.inbox.answer(request, message));
  }

  private async grant(id: string, visit: PackedVisit, { logLevel, subscribe, unsubscribe }: Wish): Promise<void> {
    const session = this.sessions.peek(id);
    if (!session) return;
    if (unsubscribe !== undefined) this.subscriptions.remove(session, unsubscribe);
    const wishes = {
      logLevel: logLevel ?? session.logLevel,
      subscriptions: subscribe === undefined ? [] : [subscribe],
    };
    await this.finder.grant(session, this.visits.unpack(visit), wishes);
  }
}
