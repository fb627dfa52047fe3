import { Injectable } from '@nestjs/common';
import { Inbox } from '../inbox.ts';
import { SessionCopies } from '../replicas/session-copies.ts';
import type { Visit } from '../visits.ts';
import { SessionMethods } from './session-methods.ts';
import type { Wishes } from './session.entity.ts';
import type { Session } from './session.ts';
import { SessionsService, unknownSession } from './sessions.service.ts';

/** Finds the Streamable HTTP session that an id names, wherever and whenever it opened. */
@Injectable()
export class SessionFinder {
  private readonly resuming = new Map<string, Promise<unknown>>();

  constructor(
    private readonly sessions: SessionsService,
    private readonly copies: SessionCopies,
    private readonly sessionMethods: SessionMethods,
    private readonly inbox: Inbox,
  ) {}

  /** Waits only when this replica does not hold it yet. */
  find(id: string, visit: Visit): Session | Promise<Session> {
    const underWay = this.resuming.get(id);
    if (underWay) return underWay.then(() => this.find(id, visit));
    const session = this.sessions.find(id, 'http', visit.principal);
    if (session && session.endpointId !== visit.endpoint.id) throw unknownSession();
    if (session) return session;
    const resumed = this.resume(id, visit);
    const forget = (): boolean => this.resuming.delete(id);
    this.resuming.set(id, resumed.then(forget, forget));
    return resumed;
  }

  /** Gives a session what it has asked for, as a request of its own, so that this stops if the session does. */
  async grant(session: Session, visit: Visit, wishes: Wishes): Promise<void> {
    const request = this.inbox.requestOf('null', { visit, terms: session, session });
    session.hold(request);
    await this.sessionMethods.restore(session, wishes, request);
    session.release(request);
  }

  private async resume(id: string, visit: Visit): Promise<Session> {
    this.inbox.checkOpen();
    // It is held before the others are asked, so that it misses nothing that they tell meanwhile.
    const { session, wishes: stored } = await this.sessions.resume(id, visit);
    const wishes = (await this.copies.recall(session)) ?? stored;
    if (this.sessions.peek(id) !== session) throw unknownSession();
    if (wishes) void this.grant(session, visit, wishes);
    return session;
  }
}
