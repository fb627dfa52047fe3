import {
  errorOf,
  isModern,
  Peer,
  resultOf,
  RpcCode,
  RpcError,
  type JsonText,
  type Notification,
  type Reply,
  type Request,
  type RequestOptions,
} from '@toolway/protocol';
import type { ClientRole } from './client-role.ts';
import { legacyRequest, modernRequest } from './era-params.ts';
import { closedByHub, type Failure } from './failure.ts';
import { slowStart } from './launch-failure.ts';
import { OutputTail } from './output-tail.ts';
import type { Mask } from './secrets.ts';
import { causeOf, failureOf, type Transport, type TransportHost } from './transport.ts';
import type { Era, Handshake, OpenOptions } from './upstream.ts';

/** What the links to one server share. */
export interface LinkOwner {
  readonly options: Pick<OpenOptions, 'startTimeoutMs' | 'maxMessageBytes' | 'onOutput'>;
  readonly mask: Mask;
  readonly role: ClientRole;
  onNotification(notification: Notification, link: Link): void;
  /** The server has a new session, which knows nothing of the old one. */
  onRenewed(link: Link): void;
  /** The server turned a request away as one of another era would. */
  onDoubt(link: Link): void;
}

export type CreateTransport = (host: TransportHost) => Transport;
/** Opens the conversation, and so settles its era. */
export type Greeting = (link: Link) => Promise<Handshake>;

/** One conversation with a server, over one transport and in one era. */
export class Link {
  readonly ready: Promise<Handshake>;
  readonly closed: Promise<Failure>;
  readonly peer: Peer;
  era: Era = 'legacy';
  /** The server's side ended it, rather than the hub. */
  wasCutOff = false;
  private readonly transport: Transport;
  private readonly tail: OutputTail;
  private linesLogged = 0;
  private hasGreeted = false;
  private resolveClosed!: (failure: Failure) => void;
  private closing: Promise<void> | undefined;

  constructor(
    readonly owner: LinkOwner,
    createTransport: CreateTransport,
    greet: Greeting,
  ) {
    this.closed = new Promise((resolve) => (this.resolveClosed = resolve));
    this.tail = new OutputTail(owner.mask);
    this.peer = new Peer({
      send: (text, requestId, headers) => this.transport.send(text, requestId, headers),
      onAbandon: (requestId) => this.transport.release?.(requestId),
      onRequest: (request) => this.answer(request),
      onNotification: (notification) => this.hear(notification),
      onNoise: (text) => this.hearNoise(text),
    });
    this.transport = createTransport({
      maxMessageBytes: owner.options.maxMessageBytes,
      greet: async () => {
        const handshake = await greet(this);
        this.hasGreeted = true;
        this.era = isModern(handshake.revision) ? 'modern' : 'legacy';
        return handshake;
      },
      receive: (text, origin) => this.peer.receive(text, origin),
      awaits: (requestId) => this.peer.awaits(requestId),
      fail: (requestId, error) => this.peer.fail(requestId, error),
      stderr: (line) => this.tail.keep(this.output(line)),
      warn: (line) => this.output(line),
      linesLogged: () => this.linesLogged,
      sessionLost: () => this.peer.withdrawQuestions('The server has lost the session in which it asked.'),
      sessionRenewed: () => owner.onRenewed(this),
      doubtEra: () => owner.onDoubt(this),
      lose: (failure) => {
        this.wasCutOff ||= !this.closing;
        this.lose(failure);
      },
    });
    this.ready = this.start();
    // An owner may watch `closed` alone.
    this.ready.catch(() => undefined);
  }

  get pid(): number | undefined {
    return this.transport.pid;
  }

  /** Takes params of either era, and makes them right for the link's own. */
  request(method: string, params: JsonText, options: RequestOptions): Promise<Reply> {
    const { caller } = options;
    if (this.era === 'modern') return this.send(method, ...modernRequest(params, options, this.owner.role));
    if (caller && isModern(caller.revision)) return this.send(method, ...legacyRequest(params, options));
    return this.send(method, params, options);
  }

  /** Sends a request of the greeting as it is. The time to start in covers it. */
  greetWith(method: string, params: JsonText): Promise<Reply> {
    const timeoutMs = this.owner.options.startTimeoutMs;
    return this.send(method, params, { timeoutMs, describeTimeout: () => this.slowStart().reason });
  }

  /** Stops waiting for a request of the hub's own, without a word to the server. */
  forget(requestId: number): void {
    if (!this.peer.awaits(requestId)) return;
    this.peer.fail(requestId, closedByHub());
    this.transport.release?.(requestId);
  }

  output(line: string): string {
    this.linesLogged++;
    const shown = this.owner.mask(line);
    if (shown) this.owner.options.onOutput(shown);
    return shown;
  }

  /** Ends the link for a fault. */
  lose(failure: Failure): void {
    void this.end(this.tail.explain(failure), 'The connection to the server was lost before it answered.');
  }

  close(): Promise<void> {
    return this.end(closedByHub(), 'The server was stopped before it answered.');
  }

  private send(method: string, params: JsonText, options: RequestOptions): Promise<Reply> {
    return this.peer.request(method, params, options, this.transport.headersFor?.(method, params, options));
  }

  private start(): Promise<Handshake> {
    const timer = setTimeout(() => this.lose(this.slowStart()), this.owner.options.startTimeoutMs);
    return new Promise<Handshake>((resolve, reject) => {
      this.transport.connect().then(resolve, (error: unknown) => this.lose(failureOf(error)));
      void this.closed.then(reject);
    }).finally(() => clearTimeout(timer));
  }

  private answer({ method }: Request): Reply | 'ask-client' | 'ignore' {
    // A modern server may send no request, and a modern client no response.
    if (this.era === 'modern') return 'ignore';
    const { roots, asks } = this.owner.role;
    if (asks.has(method)) return 'ask-client';
    if (method === 'ping') return resultOf({});
    if (method === 'roots/list' && roots.length > 0) return resultOf({ roots });
    return errorOf(new RpcError(RpcCode.MethodNotFound, `Method not found: ${method}`));
  }

  private hear(notification: Notification): void {
    if (this.closing) return;
    const { method, params } = notification;
    if (method === 'notifications/message') this.output(`Log message: ${params.text}`);
    else this.owner.onNotification(notification, this);
  }

  /** Many a program says on stdout why it will not start. Later noise may quote results, which a failure must not. */
  private hearNoise(text: string): void {
    const shown = this.output(text);
    if (this.pid !== undefined && !this.hasGreeted) this.tail.keep(shown);
  }

  private slowStart(): Failure {
    const check = 'that it is an MCP server of this transport type';
    return slowStart('finish the MCP handshake', this.owner.options.startTimeoutMs, check);
  }

  private end(failure: Failure, toClients: string): Promise<void> {
    if (this.closing) return this.closing;
    this.resolveClosed(failure);
    this.peer.close(new RpcError(RpcCode.ServerUnavailable, toClients));
    this.closing = this.transport.close().catch((error: unknown) => {
      this.output(`The server could not be stopped cleanly: ${causeOf(error)}`);
    });
    return this.closing;
  }
}
