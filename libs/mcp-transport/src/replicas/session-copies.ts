import { Injectable } from '@nestjs/common';
import type { LogLevel } from '@toolway/protocol';
import { Errands, Replicas, type Errand } from '@toolway/replicas';
import type { Wishes } from '../sessions/session.entity.ts';
import type { Session } from '../sessions/session.ts';
import { SessionsService } from '../sessions/sessions.service.ts';
import { Visits, type Arrival, type PackedVisit } from '../visits.ts';
import { RemoteStreams } from './remote-streams.ts';

/** What a replica knows of a session beyond its id. */
interface Recollection extends Pick<Session, 'clientName' | 'known' | 'listedAt'> {
  readonly wishes: Wishes;
  /** Absent unless the session's own feed is there. */
  readonly isStreamOpen: boolean | undefined;
}

export interface Wish {
  readonly logLevel?: LogLevel;
  readonly subscribe?: string;
  readonly unsubscribe?: string;
}

/** Each replica that a client has reached holds a copy of its session. This keeps them alike. */
@Injectable()
export class SessionCopies {
  /** Served by `ReplicaHost`. */
  readonly wished: Errand<{ id: string; visit: PackedVisit; wish: Wish }>;
  private readonly recalled: Errand<string, Recollection | null>;
  private readonly used: Errand<string>;
  private readonly ended: Errand<{ id: string; reason: string }>;

  constructor(
    private readonly sessions: SessionsService,
    private readonly streams: RemoteStreams,
    private readonly visits: Visits,
    private readonly replicas: Replicas,
    errands: Errands,
  ) {
    this.wished = errands.define('sessions.wish');
    this.recalled = errands.define('sessions.recall', (id: string) => this.recollectionOf(id));
    this.used = errands.define('sessions.use', (id: string) => {
      const session = sessions.peek(id);
      if (session) session.usedAt = Date.now();
    });
    this.ended = errands.define('sessions.end', ({ id, reason }) => {
      const session = sessions.peek(id);
      if (session) sessions.release(session, reason);
    });
  }

  /** Fills in a new copy, and resolves with the session's wishes if another replica holds it. */
  async recall(session: Session): Promise<Wishes | undefined> {
    const copies = (await this.recalled.gather(session.id)).flatMap(({ replica, result }) =>
      result ? [{ replica, ...result }] : [],
    );
    // One that is itself being filled in knows nothing yet, and its fingerprints are empty.
    const whole = copies.filter(({ known }) => known.tools !== '');
    const latest = (whole.length > 0 ? whole : copies).sort((a, b) => b.listedAt - a.listedAt)[0];
    // The one with the stream has told the client of every change so far.
    const best = whole.find(({ isStreamOpen }) => isStreamOpen) ?? latest;
    if (!best) return undefined;
    session.clientName = best.clientName;
    session.known = best.known;
    for (const { replica, isStreamOpen } of copies) {
      if (isStreamOpen !== undefined && !session.remote) this.streams.locate(session, replica.id, isStreamOpen);
    }
    const subscriptions = [...new Set(copies.flatMap(({ wishes }) => wishes.subscriptions))];
    return { logLevel: best.wishes.logLevel, subscriptions };
  }

  async share(session: Session, visit: Arrival, wish: Wish): Promise<void> {
    if (session.transport !== 'http' || this.replicas.isAlone) return;
    await this.wished.gather({ id: session.id, visit: this.visits.pack(visit), wish });
  }

  /** Its home has its copies of isolated servers, which must last while it is in use anywhere. */
  keepHome(session: Session): void {
    const home = this.replicas.find(session.home);
    if (home) this.used.tell(session.id, [home]);
  }

  async end(session: Session, reason: string): Promise<void> {
    await this.sessions.end(session, reason);
    await this.ended.gather({ id: session.id, reason });
  }

  private recollectionOf(id: string): Recollection | null {
    const session = this.sessions.peek(id);
    if (!session) return null;
    const { clientName, known, listedAt, feed } = session;
    const isStreamOpen = feed && feed.stream !== undefined;
    return { clientName, known, listedAt, wishes: this.sessions.wishesOf(session), isStreamOpen };
  }
}
