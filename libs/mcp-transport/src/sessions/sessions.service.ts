import { Injectable } from '@nestjs/common';
import { HubError, type Principal } from '@toolway/access';
import { Subscriptions } from '@toolway/dispatch';
import { describeError, Logger } from '@toolway/environment';
import type { JsonObject, Revision } from '@toolway/protocol';
import { Replicas } from '@toolway/replicas';
import { SettingsService } from '@toolway/settings';
import { Supervisor } from '@toolway/supervision';
import { idsOf } from '@toolway/tracing';
import { Visits, type Visit } from '../visits.ts';
import { ReplayBuffer } from './replay-buffer.ts';
import type { Wishes } from './session.entity.ts';
import { SessionIds, type SessionFacts, type SessionOwner } from './session-ids.ts';
import { SessionStore } from './session-store.ts';
import { newLabel, Session } from './session.ts';

/** At the limit, a session that has been idle this long gives up its place. */
const EVICTABLE_AFTER_MS = 60_000;

const ownerOf = ({ principal, endpoint }: Visit): SessionOwner => ({
  principalId: principal.id,
  endpointId: endpoint.id,
});

/** `/messages` names no endpoint, so an id of the SSE transport is sealed for none. */
const sseOwnerOf = ({ id }: Principal): SessionOwner => ({ principalId: id, endpointId: '' });

export const unknownSession = (): HubError =>
  new HubError('unknown_session', 'The session has ended, or belongs to another key or endpoint. Initialize again.');

/** The sessions that this replica holds. */
@Injectable()
export class SessionsService {
  private readonly sessions = new Map<string, Session>();
  /** Nothing can be evicted before this time, so a flood at the limit costs no scans. */
  private nextEvictionAt = 0;

  constructor(
    private readonly ids: SessionIds,
    private readonly store: SessionStore,
    private readonly replayBuffer: ReplayBuffer,
    private readonly visits: Visits,
    private readonly subscriptions: Subscriptions,
    private readonly supervisor: Supervisor,
    private readonly settings: SettingsService,
    private readonly replicas: Replicas,
    private readonly logger: Logger,
  ) {}

  get all(): Iterable<Session> {
    return this.sessions.values();
  }

  get count(): number {
    return this.sessions.size;
  }

  get idleTimeoutMs(): number {
    return this.settings.current['sessions.idleTimeoutMs'];
  }

  open(visit: Visit, transport: Session['transport'], revision: Revision, capabilities: JsonObject = {}): Session {
    const owner = ownerOf(visit);
    // With no first expiry, an id is good only where its stream is.
    const firstExpiry = transport === 'http' ? Date.now() + this.idleTimeoutMs : 0;
    const facts = { label: newLabel(), home: this.replicas.self.id, revision, capabilities, firstExpiry };
    const id = this.ids.seal(facts, transport === 'sse' ? sseOwnerOf(visit.principal) : owner);
    const session = new Session(id, transport, visit.path, facts, owner, this.visits);
    return this.admit(session, visit, 'Session opened');
  }

  /** For what another replica says of a session whose owner it has checked. */
  peek(id: string): Session | undefined {
    return this.sessions.get(id);
  }

  /** The id of the replica that has the stream of a principal's SSE session. */
  homeOf(id: string, principal: Principal): string | undefined {
    return this.ids.open(id, sseOwnerOf(principal))?.home;
  }

  /** The session, if it is in memory, alive and this principal's. Counts as a use. */
  find(id: string, transport: Session['transport'], principal: Principal): Session | undefined {
    const session = this.sessions.get(id);
    if (session?.principalId !== principal.id || session.transport !== transport) return undefined;
    const now = Date.now();
    if (this.releaseIfIdle(session, now)) return undefined;
    session.usedAt = now;
    session.proof = principal.proof;
    return session;
  }

  /** Rebuilds a session that opened before a restart or on another replica. */
  async resume(id: string, visit: Visit): Promise<{ session: Session; wishes?: Wishes | undefined }> {
    const owner = ownerOf(visit);
    const facts = this.ids.open(id, owner);
    if (!facts?.firstExpiry) throw unknownSession();
    const stored = await this.stored(facts);
    if (stored && stored.expiry <= Date.now()) throw unknownSession();
    const session = new Session(id, 'http', visit.path, facts, owner, this.visits);
    session.storedExpiry = stored?.expiry ?? 0;
    session.known = { tools: '', prompts: '', resources: '' };
    return { session: this.admit(session, visit, 'Session resumed'), wishes: stored?.wishes };
  }

  wishesOf(session: Session): Wishes {
    return { logLevel: session.logLevel, subscriptions: this.subscriptions.urisOf(session) };
  }

  /** For good: it cannot be resumed. */
  async end(session: Session, reason: string): Promise<void> {
    const until = Math.max(session.storedExpiry, Date.now() + this.idleTimeoutMs);
    await this.store.markEnded(session.label, until);
    this.release(session, reason);
  }

  /** Frees what this replica holds for it. */
  release(session: Session, reason: string): void {
    if (this.sessions.get(session.id) !== session) return;
    this.sessions.delete(session.id);
    this.subscriptions.removeAll(session);
    session.close(reason);
    this.replayBuffer.forget(session.label);
    this.supervisor.release(session.label);
    const { label, searches, calls } = session;
    this.logger.info({ session: label, reason, searches, calls }, 'Session closed');
  }

  releaseIfIdle(session: Session, now: number): boolean {
    const isIdle = now - session.usedAt >= this.idleTimeoutMs && !session.isBusy;
    if (isIdle) this.release(session, 'it was idle for too long');
    return isIdle;
  }

  /** Calls go on while the database is away. Should the session have ended, the keeper's next write finds that out. */
  private stored(facts: SessionFacts): Promise<Awaited<ReturnType<SessionStore['read']>> | undefined> {
    return this.store.read(facts).catch((error: unknown) => {
      this.logger.debug({ session: facts.label, cause: describeError(error) }, 'Cannot read a session');
      return undefined;
    });
  }

  private admit(session: Session, visit: Visit, event: string): Session {
    const { principal, endpoint } = visit;
    const limit = this.settings.current['limits.sessions'];
    if (this.sessions.size >= limit) this.evictIdlest(Math.ceil(limit / 100));
    if (this.sessions.size >= limit) {
      throw new HubError(
        'too_many_sessions',
        `The hub holds its limit of ${limit} sessions (setting limits.sessions). Try again later, or send the header "x-mcp-session-mode: stateless".`,
        { 'retry-after': '30' },
      );
    }
    this.sessions.set(session.id, session);
    session.proof = principal.proof;
    const { label, transport } = session;
    this.logger.info(
      { ...idsOf(visit), session: label, transport, endpoint: endpoint.path, principal: principal.name },
      event,
    );
    return session;
  }

  /** Most clients never end their sessions, and those must not lock out the clients that come later. */
  private evictIdlest(count: number): void {
    const now = Date.now();
    if (now < this.nextEvictionAt) return;
    const idle = [...this.all].filter((session) => now - session.usedAt >= EVICTABLE_AFTER_MS && !session.isBusy);
    if (idle.length === 0) this.nextEvictionAt = now + 1000;
    for (const session of idle.sort((a, b) => a.usedAt - b.usedAt).slice(0, count)) {
      this.release(session, 'its place was needed');
    }
  }
}
