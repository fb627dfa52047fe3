import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { PrincipalsService } from '@toolway/auth';
import { Methods } from '@toolway/dispatch';
import { Logger } from '@toolway/environment';
import {
  CancelSignal,
  errorOf,
  membersOf,
  responseText,
  RpcCode,
  RpcError,
  Waiters,
  type JsonText,
  type Message,
  type Notification,
  type Request,
} from '@toolway/protocol';
import { ViewsService } from '@toolway/view';
import { OpenRequest, type Outlet, type Sender } from './open-request.ts';
import type { Posted } from './read-messages.ts';
import { SessionWatcher } from './sessions/session-watcher.ts';

const MAX_OPEN_PER_SESSION = 1000;
const CANCEL_WAIT_MS = 1000;
const MAX_LOGGED_LENGTH = 100;

const TOO_MANY = errorOf(
  new RpcError(RpcCode.Refused, `The session has ${MAX_OPEN_PER_SESSION} requests open. Wait for their answers.`),
);

/** Takes the messages of every client, whatever transport brought them, and owns the requests until they end. */
@Injectable()
export class Inbox {
  private readonly open = new Set<OpenRequest>();
  private draining: Waiters | undefined;

  constructor(
    private readonly methods: Methods,
    private readonly watcher: SessionWatcher,
    private readonly logger: Logger,
    principals: PrincipalsService,
    views: ViewsService,
  ) {
    views.events.on('changed', () => {
      for (const request of this.open) {
        const principal = principals.find(request.principal.id);
        if (principal) request.principal = principal;
        else request.signal.cancel('The key was revoked.');
      }
    });
  }

  /** Throws once the hub is stopping. */
  checkOpen(): void {
    if (this.draining) throw new HubError('not_ready', 'The hub is stopping. Try again.', { 'retry-after': '1' });
  }

  /** Resolves with the answer, if one is owed. Never rejects. */
  receive(posted: Posted, sender: Sender, outlet?: Outlet): Promise<JsonText | undefined> {
    if (!Array.isArray(posted)) return this.take(posted, sender, outlet);
    return Promise.all(posted.map((message) => this.take(message, sender, outlet))).then((answers) => {
      const owed = answers.filter((answer) => answer !== undefined);
      return owed.length > 0 ? `[${owed.join()}]` : undefined;
    });
  }

  /** Takes no more requests, and gives the open ones this long to finish. */
  async drain(graceMs: number): Promise<void> {
    const draining = (this.draining = new Waiters());
    const emptied = (ms: number) => draining.until(() => this.open.size === 0, ms, new CancelSignal());
    if (await emptied(graceMs)) return;
    for (const { signal } of this.open) signal.cancel('The hub stopped before the call ended.');
    await emptied(CANCEL_WAIT_MS);
  }

  private take(message: Message, sender: Sender, outlet: Outlet | undefined): Promise<JsonText | undefined> {
    if ('method' in message && this.logger.isLevelEnabled('debug')) {
      const method = message.method.slice(0, MAX_LOGGED_LENGTH);
      this.logger.debug({ session: sender.session?.label, endpoint: sender.endpoint.path, method }, 'Message received');
    }
    if (message.kind === 'request') return this.answer(message, sender, outlet);
    if (message.kind === 'notification') this.heed(message, sender);
    return Promise.resolve(message.kind === 'invalid' ? responseText(message.id, errorOf(message.error)) : undefined);
  }

  private async answer(message: Request, sender: Sender, outlet: Outlet | undefined): Promise<JsonText | undefined> {
    const { session } = sender;
    const siblings = session && (session.requests ??= new Set());
    if (siblings && siblings.size >= MAX_OPEN_PER_SESSION) return responseText(message.id, TOO_MANY);

    const request = new OpenRequest(message.id, sender, outlet);
    this.open.add(request);
    siblings?.add(request);
    const answer = await this.methods.answer(request, message);
    siblings?.delete(request);
    this.open.delete(request);
    this.draining?.wake();

    if (session) {
      session.usedAt = Date.now();
      if (message.method === 'initialize' || message.method === 'tools/list') this.watcher.informed(session);
    }
    return request.isWithdrawn ? undefined : responseText(message.id, answer);
  }

  /** Without a session, an id could be that of any client with the same key, so nothing is cancelled. */
  private heed({ method, params }: Notification, { session }: Sender): void {
    if (method !== 'notifications/cancelled') return;
    const id = membersOf(params.text).get('requestId');
    const { reason } = params.value;
    for (const request of session?.requests ?? []) {
      if (request.id !== id) continue;
      request.isWithdrawn = true;
      request.signal.cancel(typeof reason === 'string' ? reason : 'The client cancelled the request.');
    }
  }
}
