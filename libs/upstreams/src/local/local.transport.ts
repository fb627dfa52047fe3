import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  errorOf,
  LATEST_LEGACY_REVISION,
  parseMessage,
  responseText,
  resultOf,
  RpcCode,
  RpcError,
  type CallHeaders,
  type JsonObject,
  type JsonText,
  type Reply,
  type Request,
  type RequestOptions,
} from '@toolway/protocol';
import { initialize } from '../handshake.ts';
import { brokenError } from '../http-failures.ts';
import type { LinkOpener } from '../linked-upstream.ts';
import type { Transport, TransportHost } from '../transport.ts';
import type { Handshake } from '../upstream.ts';

/** A server that the hub plays itself. */
export interface LocalServer {
  /** Resolves with its capabilities and `serverInfo`, once it can answer. */
  open(signal: AbortSignal): Promise<JsonObject>;
  headersFor?(options: RequestOptions): CallHeaders | undefined;
  /** Nothing for a method that it lacks. An `RpcError` that it throws is the hub's failure, and no reply. */
  answer(
    request: Request,
    signal: AbortSignal,
    headers: CallHeaders | undefined,
  ): Promise<Reply | undefined> | Reply | undefined;
}

/** Speaks MCP to a local server, which thereby has the states, limits and timeouts of any other. */
class LocalTransport implements Transport {
  private readonly lifetime = new AbortController();
  private readonly open = new Map<number, AbortController>();
  private introduction: JsonObject = {};

  constructor(
    private readonly host: TransportHost,
    private readonly server: LocalServer,
  ) {}

  async connect(): Promise<Handshake> {
    this.introduction = await this.server.open(this.lifetime.signal);
    return this.host.greet();
  }

  headersFor(_method: string, _params: JsonText, options: RequestOptions): CallHeaders | undefined {
    return this.server.headersFor?.(options);
  }

  send(text: JsonText, requestId?: number, headers?: CallHeaders): void {
    const request = parseMessage(text);
    if (requestId === undefined || Array.isArray(request) || request.kind !== 'request') return;
    const controller = new AbortController();
    this.open.set(requestId, controller);
    void this.answer(request, controller.signal, headers)
      .then((reply) => this.host.awaits(requestId) && this.host.receive(responseText(request.id, reply), requestId))
      .catch((error: unknown) => this.host.fail(requestId, error instanceof RpcError ? error : brokenError(error)))
      .finally(() => this.open.delete(requestId));
  }

  release(requestId: number): void {
    this.open.get(requestId)?.abort();
  }

  close(): Promise<void> {
    for (const controller of [this.lifetime, ...this.open.values()]) controller.abort();
    return Promise.resolve();
  }

  private async answer(request: Request, signal: AbortSignal, headers: CallHeaders | undefined): Promise<Reply> {
    // The pages of a long list then leave room for calls between them.
    await nextTurn();
    const { method } = request;
    if (method === 'initialize') return resultOf({ protocolVersion: LATEST_LEGACY_REVISION, ...this.introduction });
    if (method === 'ping') return resultOf({});
    return (
      (await this.server.answer(request, signal, headers)) ??
      errorOf(new RpcError(RpcCode.MethodNotFound, `Method not found: ${method}`))
    );
  }
}

export const reachLocal =
  (createServer: (host: TransportHost) => LocalServer) =>
  (links: LinkOpener): Promise<void> =>
    links.adopt(links.open((host) => new LocalTransport(host, createServer(host)), initialize));
