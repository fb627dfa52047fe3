import { Injectable } from '@nestjs/common';
import { succeedsWithin } from '@toolway/database';
import { describeError, Logger } from '@toolway/environment';
import { Chores } from '@toolway/replicas';
import { SessionCopies } from '../replicas/session-copies.ts';
import { SessionStore, type SessionUpdate } from './session-store.ts';
import { SessionsService } from './sessions.service.ts';

const ROUND_MS = 10_000;
const SWEEP_MS = 60_000;
const LAST_ROUND_MS = 5000;
/**
 * By themselves, the SDKs' clients give a stream up within 3 s, before any restart is over. One of `/sse` keeps trying
 * while the port is closed, and need only outwait the 503 of a hub that is stopping.
 */
const RETRY_MS = { http: 10_000, sse: 5000 };

/** Releases idle sessions, and stores in batches how long the others last. */
@Injectable()
export class SessionKeeper {
  private timer: NodeJS.Timeout | undefined;
  private round: Promise<void> | undefined;

  constructor(
    private readonly sessions: SessionsService,
    private readonly store: SessionStore,
    private readonly copies: SessionCopies,
    private readonly logger: Logger,
    chores: Chores,
  ) {
    chores.add('remove expired sessions', SWEEP_MS, () => store.removeExpired());
  }

  start(): void {
    this.timer = setInterval(() => {
      // A stored expiry may lag by a tenth of the timeout, which spares most writes.
      this.round ??= this.keep(this.sessions.idleTimeoutMs / 10).finally(() => (this.round = undefined));
    }, ROUND_MS).unref();
  }

  /** Leaves every session for the next start, or another replica, to resume. */
  async stop(): Promise<void> {
    clearInterval(this.timer);
    const stored = Promise.resolve(this.round).then(() => this.keep(0));
    await succeedsWithin(LAST_ROUND_MS, stored);
    for (const session of this.sessions.all) {
      if (session.transport !== 'listen') session.feed?.stream?.setRetry(RETRY_MS[session.transport]);
      this.sessions.release(session, 'the hub is stopping');
    }
  }

  private async keep(allowedLagMs: number): Promise<void> {
    const now = Date.now();
    const updates = new Map<string, SessionUpdate>();
    for (const session of this.sessions.all) {
      if (session.isBusy) session.usedAt = now;
      if (session.transport !== 'http' || this.sessions.releaseIfIdle(session, now)) continue;
      const expiry = session.usedAt + this.sessions.idleTimeoutMs;
      const wishes = session.hasNewWishes ? this.sessions.wishesOf(session) : undefined;
      if (wishes || expiry - session.storedExpiry > allowedLagMs) updates.set(session.label, { expiry, wishes });
      if (updates.has(session.label)) this.copies.keepHome(session);
      session.hasNewWishes = false;
    }
    try {
      const ended = await this.store.extend(updates);
      for (const session of this.sessions.all) {
        session.storedExpiry = Math.max(session.storedExpiry, updates.get(session.label)?.expiry ?? 0);
        if (ended.has(session.label)) this.sessions.release(session, 'the client ended it');
      }
    } catch (error) {
      for (const session of this.sessions.all) session.hasNewWishes ||= Boolean(updates.get(session.label)?.wishes);
      this.logger.warn({ cause: describeError(error) }, 'Cannot store the use of sessions');
    }
  }
}
