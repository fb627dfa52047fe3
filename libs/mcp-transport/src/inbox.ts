import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { PrincipalsService } from '@toolway/auth';
import { HeldElsewhere, Methods, type Handler } from '@toolway/dispatch';
import {
  CancelSignal,
  errorOf,
  InFlight,
  responseText,
  RpcCode,
  RpcError,
  Waiters,
  type JsonText,
  type Message,
  type Reply,
  type Request,
} from '@toolway/protocol';
import { Replicas } from '@toolway/replicas';
import { SettingsService } from '@toolway/settings';
import { ViewsService } from '@toolway/view';
import { OpenRequest, type Outlet, type Sender } from './open-request.ts';
import type { Posted } from './read-messages.ts';
import { FollowUps } from './replicas/follow-ups.ts';
import { Transfers } from './replicas/transfers.ts';
import { RequestWatch } from './request-watch.ts';
import { SessionMethods } from './sessions/session-methods.ts';

const MAX_OPEN_PER_SESSION = 1000;
const MAX_OPEN_PER_PRINCIPAL = 10_000;
const CANCEL_WAIT_MS = 1000;

const REVOKED = 'The key was revoked.';

const tooMany = (whose: string, limit: number): RpcError =>
  new RpcError(RpcCode.Refused, `The ${whose} has ${limit} requests open. Wait for their answers.`);

/** Takes the messages of every client, whatever transport brought them, and owns the requests until they end. */
@Injectable()
export class Inbox {
  private readonly open = new InFlight<OpenRequest>();
  private readonly openByPrincipal = new Map<string, number>();
  private draining: Waiters | undefined;

  constructor(
    private readonly methods: Methods,
    private readonly sessionMethods: SessionMethods,
    private readonly settings: SettingsService,
    private readonly watch: RequestWatch,
    private readonly principals: PrincipalsService,
    private readonly followUps: FollowUps,
    private readonly transfers: Transfers,
    private readonly replicas: Replicas,
    views: ViewsService,
  ) {
    const review = (): void => {
      for (const request of this.open) if (!this.renewAccess(request)) request.signal.cancel(REVOKED);
      methods.abandonCallsOf((id) => !principals.find(id));
    };
    views.events.on('changed', review);
    principals.events.on('expired', review);
  }

  get openCount(): number {
    return this.open.size;
  }

  /** Throws once the hub is stopping. */
  checkOpen(): void {
    if (this.draining) throw new HubError('not_ready', 'The hub is stopping. Try again.', { 'retry-after': '1' });
  }

  /** Takes what a legacy client has posted, and resolves with the answer, if one is owed. Never rejects. */
  receive(posted: Posted, sender: Sender, outlet?: Outlet): Promise<JsonText | undefined> {
    if (!Array.isArray(posted)) return this.take(posted, sender, outlet);
    return Promise.all(posted.map((message) => this.take(message, sender, outlet))).then((answers) => {
      const owed = answers.filter((answer) => answer !== undefined);
      return owed.length > 0 ? `[${owed.join()}]` : undefined;
    });
  }

  requestOf(id: JsonText, sender: Sender, outlet?: Outlet): OpenRequest {
    const timeoutMs = this.settings.current['calls.questionTimeoutMs'];
    const request = new OpenRequest(id, sender, outlet, timeoutMs, this.replicas.self.id);
    request.isMovable = !this.replicas.isAlone;
    return request;
  }

  /** Never rejects. */
  async answer(request: OpenRequest, message: Request, handler?: Handler): Promise<Reply> {
    const { session } = request;
    this.watch.begin(request, message);
    const refusal = this.refusalOf(request);
    if (refusal) return this.watch.refuse(request, message, refusal);
    const { id } = request.principal;

    const place = this.open.add(request);
    this.count(id, 1);
    session?.hold(request);
    let reply = await this.methods.answer(request, message, handler);
    while (reply instanceof HeldElsewhere) {
      request.isMovable = false;
      reply = (await this.transfers.pass(request, message, reply)) ?? (await this.methods.answer(request, message));
    }
    session?.release(request);
    this.count(id, -1);
    this.open.take(place);
    this.watch.end(request, message, reply);
    this.draining?.wake();

    request.outlet = session;
    if (session) {
      session.usedAt = Date.now();
      this.sessionMethods.answered(session, message);
    }
    return reply;
  }

  /** Takes no more requests, and gives the open ones this long to finish. */
  async drain(graceMs: number): Promise<void> {
    const draining = (this.draining = new Waiters());
    const emptied = (ms: number) => draining.until(() => this.open.size === 0, ms, new CancelSignal());
    if (await emptied(graceMs)) return;
    for (const { signal } of this.open) signal.cancel('The hub stopped before the call ended.');
    await emptied(CANCEL_WAIT_MS);
  }

  private refusalOf(request: OpenRequest): RpcError | undefined {
    // The key was checked before the body was read, which the client can make take minutes.
    if (!this.renewAccess(request)) return new RpcError(RpcCode.Cancelled, REVOKED);
    if ((request.session?.requests.length ?? 0) >= MAX_OPEN_PER_SESSION)
      return tooMany('session', MAX_OPEN_PER_SESSION);
    const isFull = this.openByPrincipal.get(request.principal.id) === MAX_OPEN_PER_PRINCIPAL;
    return isFull ? tooMany('key', MAX_OPEN_PER_PRINCIPAL) : undefined;
  }

  private count(principalId: string, change: 1 | -1): void {
    const open = (this.openByPrincipal.get(principalId) ?? 0) + change;
    if (open > 0) this.openByPrincipal.set(principalId, open);
    else this.openByPrincipal.delete(principalId);
  }

  /** Gives a request its principal's present grants, and says whether there still is such a principal. */
  private renewAccess(request: OpenRequest): boolean {
    const principal = this.principals.renew(request.principal.id, request.principal.proof);
    if (principal) request.principal = principal;
    return principal !== undefined;
  }

  private async take(message: Message, sender: Sender, outlet: Outlet | undefined): Promise<JsonText | undefined> {
    if (message.kind === 'request') {
      const request = this.requestOf(message.id, sender, outlet);
      const reply = await this.answer(request, message, this.sessionMethods.handlerOf(message.method, sender.session));
      return request.isWithdrawn ? undefined : responseText(message.id, reply);
    }
    if (message.kind === 'invalid') return responseText(message.id, errorOf(message.error));
    // Without a session, an id could be that of any client with the same key, so nothing is cancelled.
    if (!sender.session) return undefined;
    if (message.kind === 'notification') this.followUps.heed(sender.session, message);
    else this.followUps.answer(sender.session, message);
    return undefined;
  }
}
