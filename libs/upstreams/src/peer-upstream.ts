import {
  errorOf,
  Peer,
  resultOf,
  RpcCode,
  RpcError,
  toJsonText,
  type JsonText,
  type Reply,
  type Request,
  type RequestOptions,
} from '@toolway/protocol';
import { INITIALIZE_PARAMS, readHandshake } from './handshake.ts';
import { remedyFor } from './launch-failure.ts';
import type { Mask } from './secrets.ts';
import { causeOf, type Transport, type TransportHost } from './transport.ts';
import type { Era, Handshake, OpenOptions, Upstream } from './upstream.ts';

const STDERR_TAIL_LINES = 12;
const STDERR_TAIL_LENGTH = 1500;
const STACK_FRAME = /^\s+at /;

const answer = ({ method }: Request): Reply =>
  method === 'ping' ? resultOf({}) : errorOf(new RpcError(RpcCode.MethodNotFound, `Method not found: ${method}`));

/** What every kind of connection shares: the conversation, the time to start in, and one way to end. */
export class PeerUpstream implements Upstream {
  readonly ready: Promise<Handshake>;
  readonly closed: Promise<string>;
  private readonly peer: Peer;
  private readonly transport: Transport;
  private readonly stderrTail: string[] = [];
  private resolveClosed!: (cause: string) => void;
  private closing: Promise<void> | undefined;

  constructor(
    createTransport: (host: TransportHost) => Transport,
    private readonly options: OpenOptions,
    readonly mask: Mask,
  ) {
    this.closed = new Promise((resolve) => (this.resolveClosed = resolve));
    this.peer = new Peer({
      send: (text, requestId) => this.transport.send(text, requestId),
      onAbandon: (requestId) => this.transport.release?.(requestId),
      onRequest: answer,
      onNotification: (notification) => {
        if (!this.closing) options.onNotification(notification);
      },
      onNoise: (text) => this.output(text),
    });
    this.transport = createTransport({
      maxMessageBytes: options.maxMessageBytes,
      initialize: () => this.initialize(),
      receive: (text) => this.peer.receive(text),
      awaits: (requestId) => this.peer.awaits(requestId),
      fail: (requestId, error) => this.peer.fail(requestId, error),
      stderr: (line) => this.keepStderr(this.output(line)),
      warn: (line) => this.output(line),
      lose: (cause) => this.lose(cause),
    });
    this.ready = this.start();
    // An owner may watch `closed` alone.
    this.ready.catch(() => undefined);
  }

  get pid(): number | undefined {
    return this.transport.pid;
  }

  get inFlight(): number {
    return this.peer.inFlight;
  }

  request(method: string, params: JsonText, options: RequestOptions): Promise<Reply> {
    return this.peer.request(method, params, options);
  }

  readonly checksHeaders = false;

  eraFor(): Era {
    return 'legacy';
  }

  subscribe(uri: string): Promise<Reply> {
    return this.peer.request('resources/subscribe', toJsonText({ uri }), { timeoutMs: 30_000 });
  }

  unsubscribe(uri: string): void {
    this.peer.request('resources/unsubscribe', toJsonText({ uri }), { timeoutMs: 30_000 }).catch(() => undefined);
  }

  close(): Promise<void> {
    return this.end('The hub closed the connection.', 'The server was stopped before it answered.');
  }

  private start(): Promise<Handshake> {
    const timer = setTimeout(() => this.lose(this.describeSlowStart()), this.options.startTimeoutMs);
    return new Promise<Handshake>((resolve, reject) => {
      this.transport.connect().then(resolve, (error: unknown) => this.lose(causeOf(error)));
      void this.closed.then((cause) => reject(new Error(cause)));
    }).finally(() => clearTimeout(timer));
  }

  private async initialize(): Promise<Handshake> {
    const options = { timeoutMs: this.options.startTimeoutMs, describeTimeout: () => this.describeSlowStart() };
    return readHandshake(await this.peer.request('initialize', INITIALIZE_PARAMS, options));
  }

  private describeSlowStart(): string {
    return (
      `The server did not finish the MCP handshake within ${this.options.startTimeoutMs} ms. ` +
      'Check that it is an MCP server of this transport type, or give it more time to start.'
    );
  }

  private output(line: string): string {
    const shown = this.mask(line);
    if (shown) this.options.onOutput(shown);
    return shown;
  }

  private keepStderr(line: string): void {
    if (!line || STACK_FRAME.test(line)) return;
    if (this.stderrTail.push(line) > STDERR_TAIL_LINES) this.stderrTail.shift();
  }

  private lose(cause: string): void {
    const tail = this.stderrTail.join('\n').slice(-STDERR_TAIL_LENGTH);
    void this.end(
      this.mask(cause) + remedyFor(tail) + (tail && ` Its last output:\n${tail}`),
      'The connection to the server was lost before it answered.',
    );
  }

  private end(cause: string, toClients: string): Promise<void> {
    if (this.closing) return this.closing;
    this.resolveClosed(cause);
    this.peer.close(new RpcError(RpcCode.ServerUnavailable, toClients));
    this.closing = this.transport.close().catch((error: unknown) => {
      this.output(`The server could not be stopped cleanly: ${causeOf(error)}`);
    });
    return this.closing;
  }
}
