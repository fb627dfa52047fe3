import type { Caller } from './caller.ts';
import { toJsonText, withMembers, type JsonObject, type JsonText } from './json-text.ts';
import {
  notificationText,
  parseMessage,
  requestText,
  responseText,
  type Message,
  type Notification,
  type Reply,
  type Request,
} from './messages.ts';
import { RpcCode, RpcError } from './rpc-error.ts';

export interface PeerHandlers {
  /** Carries a message to the other side. A request comes with its id, so that a carrier can `fail` it. */
  send: (text: JsonText, requestId?: number) => void;
  onRequest: (request: Request) => Reply;
  onNotification: (notification: Notification) => void;
  /** Text that is no JSON-RPC message, such as a banner. */
  onNoise: (text: string) => void;
  /** A request timed out or was cancelled, so whatever carries it can be released. */
  onAbandon?: (requestId: number) => void;
}

export interface RequestOptions {
  /** It does not run while a question of this call is with the client. */
  timeoutMs: number;
  resetTimeoutOnProgress?: boolean;
  /** A limit that neither progress nor a question extends. */
  maxTotalMs?: number;
  /** The message of the error when the time is up. */
  describeTimeout?: (limit: 'timeout' | 'total') => string;
  /** Of the tool that is called, since it says which arguments go into headers. */
  inputSchema?: JsonObject;
  caller?: Caller;
  /** Set when the caller wants progress: its own token, and the `_meta` that holds it. */
  progress?: { token: JsonText; meta: JsonText };
}

interface Pending {
  method: string;
  options: RequestOptions;
  timer: NodeJS.Timeout;
  resolve: (reply: Reply) => void;
  reject: (error: Error) => void;
}

/** Our side of a JSON-RPC conversation with a server: it owns the request ids, progress tokens and time limits. */
export class Peer {
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;
  private closedBy: Error | undefined;

  constructor(private readonly handlers: PeerHandlers) {}

  get inFlight(): number {
    return this.pending.size;
  }

  /** Resolves with the server's reply, be it a result or an error. Rejects when there will be none. */
  request(method: string, params: JsonText, options: RequestOptions): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const { caller, progress, timeoutMs } = options;
      if (this.closedBy) throw this.closedBy;
      if (caller?.signal.reason !== undefined) throw new RpcError(RpcCode.Cancelled, caller.signal.reason);

      const id = ++this.lastId;
      const timer = setTimeout(() => {
        const message = options.describeTimeout?.('timeout') ?? `No answer to ${method} within ${timeoutMs} ms.`;
        this.abandon(id, new RpcError(RpcCode.TimedOut, message));
      }, timeoutMs);
      this.pending.set(id, { method, options, timer, resolve, reject });
      if (caller) caller.signal.onCancel = (reason) => this.abandon(id, new RpcError(RpcCode.Cancelled, reason));

      // Two clients may choose the same token, so the server is given the request's id instead.
      const sent = progress
        ? withMembers(params, { _meta: withMembers(progress.meta, { progressToken: String(id) }) })
        : params;
      this.handlers.send(requestText(String(id), method, sent), id);
    });
  }

  notify(method: string, params?: JsonText): void {
    if (!this.closedBy) this.handlers.send(notificationText(method, params));
  }

  /** Takes the text of one message, or batch, from the other side. */
  receive(text: string): void {
    const parsed = parseMessage(text);
    if (Array.isArray(parsed) ? !parsed.map((one) => this.handle(one)).includes(true) : !this.handle(parsed)) {
      this.handlers.onNoise(text);
    }
  }

  /** Whether a request still waits for its reply. */
  awaits(requestId: number): boolean {
    return this.pending.has(requestId);
  }

  /** Rejects one request, if it still waits. */
  fail(requestId: number, error: Error): void {
    this.take(requestId)?.reject(error);
  }

  /** Rejects every request that waits, and all later ones. */
  close(error: Error): void {
    this.closedBy ??= error;
    for (const id of this.pending.keys()) this.fail(id, error);
  }

  /** Whether the message was one of the protocol's. */
  private handle(message: Message): boolean {
    switch (message.kind) {
      case 'result':
      case 'error':
        this.take(idOf(message.id))?.resolve(message);
        // An error that names no request may be the only clue to why one is never answered.
        return message.id !== 'null';
      case 'request':
        if (!this.closedBy) this.handlers.send(responseText(message.id, this.handlers.onRequest(message)));
        return true;
      case 'notification':
        if (message.method === 'notifications/progress') this.relayProgress(message);
        else this.handlers.onNotification(message);
        return true;
      case 'invalid':
        if (message.claimsToAnswer) {
          const cause = `The server's reply is not valid JSON-RPC: ${message.error.message}`;
          this.fail(idOf(message.id), new RpcError(RpcCode.InternalError, cause));
        }
        return false;
    }
  }

  private relayProgress({ method, params }: Notification): void {
    const token = params.value.progressToken;
    if (typeof token !== 'number' && typeof token !== 'string') return;
    const { caller, progress } = this.pending.get(Number(token))?.options ?? {};
    if (progress) caller?.notify(method, withMembers(params.text, { progressToken: progress.token }));
  }

  private abandon(id: number, error: RpcError): void {
    const pending = this.take(id);
    if (!pending) return;
    // The spec forbids cancelling `initialize`.
    if (pending.method !== 'initialize') {
      this.notify('notifications/cancelled', toJsonText({ requestId: id, reason: error.message }));
    }
    this.handlers.onAbandon?.(id);
    pending.reject(error);
  }

  private take(id: number): Pending | undefined {
    const pending = this.pending.get(id);
    if (!pending) return undefined;
    this.pending.delete(id);
    clearTimeout(pending.timer);
    return pending;
  }
}

/** Some servers echo a numeric id as a string. */
const idOf = (id: JsonText): number => Number(id.startsWith('"') ? id.slice(1, -1) : id);
