import { Attribution, isNeutral } from './attribution.ts';
import { InFlight } from './in-flight.ts';
import { membersOf, toJsonText, withMembers, type JsonText } from './json-text.ts';
import {
  notificationText,
  parseMessage,
  requestText,
  responseText,
  type Message,
  type Notification,
  type Reply,
  type Request,
  type Response,
} from './messages.ts';
import { extendForProgress, timeoutMessage, type CallHeaders, type Pending, type RequestOptions } from './pending.ts';
import { RpcCode, RpcError } from './rpc-error.ts';
import { ServerQuestions } from './server-questions.ts';

export interface PeerHandlers {
  /** Carries a message to the other side. A request comes with its id, so that a carrier can `fail` it. */
  send: (text: JsonText, requestId?: number, headers?: CallHeaders) => void;
  /** The hub's own answer, or what else to do with the request. */
  onRequest: (request: Request) => Reply | 'ask-client' | 'ignore';
  /** One that belongs to no call. */
  onNotification: (notification: Notification) => void;
  /** Text that is no JSON-RPC message, such as a banner. */
  onNoise: (text: string) => void;
  /** A request timed out or was cancelled, so whatever carries it can be released. */
  onAbandon?: (requestId: number) => void;
}

/** Our side of a JSON-RPC conversation with a server: it owns the request ids, progress tokens and time limits. */
export class Peer {
  /** How many messages have come. */
  heard = 0;
  private readonly pending = new InFlight<Pending>();
  private readonly attribution = new Attribution(this.pending);
  private readonly questions = new ServerQuestions(this.attribution, (text, headers) => this.tell(text, headers));
  private closedBy: Error | undefined;

  constructor(private readonly handlers: PeerHandlers) {}

  get inFlight(): number {
    return this.pending.size;
  }

  /** How many of those run something, unlike a list, a probe or a stream of changes. */
  get calls(): number {
    return this.awaited.filter((pending) => !isNeutral(pending)).length;
  }

  get awaited(): Pending[] {
    return [...this.pending];
  }

  /** The id that the next request will have. */
  get nextId(): number {
    return this.pending.lastId + 1;
  }

  /** Resolves with the server's reply, be it a result or an error. Rejects when there will be none. */
  request(method: string, params: JsonText, options: RequestOptions, headers?: CallHeaders): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const { caller, progress, timeoutMs, maxTotalMs, waitedMs = 0 } = options;
      if (this.closedBy) throw this.closedBy;
      if (caller?.signal.reason !== undefined) throw new RpcError(RpcCode.Cancelled, caller.signal.reason);

      const id = this.nextId;
      const onTimeout = (): void => this.expire(id, 'timeout');
      const timer = setTimeout(onTimeout, Math.max(timeoutMs - waitedMs, 1));
      const totalTimer =
        maxTotalMs === undefined
          ? undefined
          : setTimeout(() => this.expire(id, 'total'), Math.max(maxTotalMs - waitedMs, 1));
      this.pending.add({
        id,
        method,
        options,
        headers,
        timer,
        onTimeout,
        totalTimer,
        progressSince: undefined,
        questions: 0,
        resolve,
        reject,
      });
      if (caller) caller.signal.onCancel = (reason) => this.abandon(id, new RpcError(RpcCode.Cancelled, reason));

      // Two clients may choose the same token, so the server is given the request's id instead.
      const sent = progress
        ? withMembers(params, { _meta: withMembers(progress.meta, { progressToken: String(id) }) })
        : params;
      this.handlers.send(requestText(String(id), method, sent), id, headers);
    });
  }

  notify(method: string, params?: JsonText): void {
    this.tell(notificationText(method, params));
  }

  /** Takes the text of one message, or batch. `origin` is the request on whose own stream it came, if any. */
  receive(text: string, origin?: number): void {
    const parsed = parseMessage(text);
    const isProtocol = Array.isArray(parsed)
      ? parsed.map((one) => this.handle(one, origin)).includes(true)
      : this.handle(parsed, origin);
    if (isProtocol) this.heard++;
    else this.handlers.onNoise(text);
  }

  /** Whether a request still waits for its reply. */
  awaits(requestId: number): boolean {
    return this.pending.get(requestId) !== undefined;
  }

  /** Rejects one request, if it still waits. */
  fail(requestId: number, error: Error): void {
    const pending = this.take(requestId);
    if (!pending) return;
    this.attribution.noteAbandoned(pending);
    pending.reject(error);
  }

  /** Rejects one request, if it still waits, and tells the server to stop working on it. */
  abandon(requestId: number, error: RpcError): void {
    const pending = this.pending.get(requestId);
    if (!pending) return;
    // The spec forbids cancelling `initialize`.
    if (pending.method !== 'initialize') {
      const params = toJsonText({ requestId, reason: error.message });
      this.tell(notificationText('notifications/cancelled', params), pending.headers);
    }
    this.fail(requestId, error);
    this.handlers.onAbandon?.(requestId);
  }

  /** For a server that has lost its session: a new one may give the same ids to other clients' questions. */
  withdrawQuestions(reason: string): void {
    this.questions.withdrawAll(reason);
  }

  /** Rejects every request that waits, and all later ones. */
  close(error: Error): void {
    this.closedBy ??= error;
    this.questions.withdrawAll(error.message);
    for (const { id } of this.pending) this.fail(id, error);
  }

  private tell(text: JsonText, headers?: CallHeaders): void {
    if (!this.closedBy) this.handlers.send(text, undefined, headers);
  }

  /** Whether the message was one of the protocol's. */
  private handle(message: Message, origin: number | undefined): boolean {
    switch (message.kind) {
      case 'result':
      case 'error':
        // An error with no id is a request's if it comes on that request's own stream.
        this.settle(message.kind === 'error' && message.id === 'null' ? (origin ?? NaN) : idOf(message.id), message);
        // Elsewhere it may be the only clue to why one is never answered.
        return message.id !== 'null';
      case 'request': {
        const answer = this.handlers.onRequest(message);
        if (answer === 'ask-client') this.questions.ask(message, origin);
        else if (answer !== 'ignore') this.tell(responseText(message.id, answer));
        return answer !== 'ignore';
      }
      case 'notification':
        this.route(message, origin);
        return true;
      case 'invalid':
        if (message.claimsToAnswer ?? idOf(message.id) === origin) {
          const cause = `The server's reply is not valid JSON-RPC: ${message.error.message}`;
          this.fail(idOf(message.id), new RpcError(RpcCode.InternalError, cause));
        }
        return false;
    }
  }

  private settle(id: number, response: Response): void {
    const pending = this.take(id);
    if (!pending) {
      this.attribution.noteLateReply(id);
      return;
    }
    this.attribution.noteAnswered(pending, this.pending.lastId);
    if (response.kind === 'error' && pending.options.caller) this.questions.noteError(response, pending.options.caller);
    pending.resolve(response);
  }

  private route(notification: Notification, origin: number | undefined): void {
    const { method, params } = notification;
    if (method === 'notifications/progress') this.relayProgress(notification);
    else if (method === 'notifications/message') this.relayLog(notification, origin);
    else if (method === 'notifications/elicitation/complete') this.questions.complete(notification);
    else {
      // In the legacy era it names a question, and in the modern one a subscription.
      if (method === 'notifications/cancelled') this.questions.cancel(membersOf(params.text).get('requestId'), origin);
      this.handlers.onNotification(notification);
    }
  }

  private relayLog(notification: Notification, origin: number | undefined): void {
    const calls = this.attribution.callsBehind(origin);
    if (typeof calls === 'string') this.handlers.onNotification(notification);
    else calls.at(-1)?.options.caller?.notify(notification.method, notification.params.text);
  }

  private relayProgress({ method, params }: Notification): void {
    const token = params.value.progressToken;
    if (typeof token !== 'number' && typeof token !== 'string') return;
    const pending = this.pending.get(Number(token));
    if (!pending?.options.progress) return;
    const { caller, progress, resetTimeoutOnProgress } = pending.options;
    if (resetTimeoutOnProgress) extendForProgress(pending);
    caller?.notify(method, withMembers(params.text, { progressToken: progress.token }));
  }

  private expire(id: number, limit: 'timeout' | 'total'): void {
    const pending = this.pending.get(id);
    // The answer to the last question sets the timer going again.
    if (!pending || (limit === 'timeout' && pending.questions > 0)) return;
    this.abandon(id, new RpcError(RpcCode.TimedOut, timeoutMessage(pending.method, pending.options, limit)));
  }

  private take(id: number): Pending | undefined {
    const pending = this.pending.take(id);
    if (!pending) return undefined;
    clearTimeout(pending.timer);
    if (pending.totalTimer) clearTimeout(pending.totalTimer);
    if (pending.questions > 0) this.questions.endCall(pending);
    return pending;
  }
}

/** Some servers echo a numeric id as a string. */
const idOf = (id: JsonText): number => Number(id.startsWith('"') ? id.slice(1, -1) : id);
