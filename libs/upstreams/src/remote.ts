import { unescape } from 'node:querystring';
import {
  readResponse,
  VERSION,
  type OutboundHttp,
  type OutboundRequest,
  type OutboundResponse,
} from '@toolway/environment';
import { membersOf, RpcError, VIA_HEADER, type CallHeaders, type RequestOptions } from '@toolway/protocol';
import type { RemoteConnection } from '@toolway/servers';
import { relayedHeaders } from './call-headers.ts';
import { EVENT_STREAM } from './event-stream.ts';
import { Failure } from './failure.ts';
import { brokenError, statusError, unreachable } from './http-failures.ts';
import { causeOf, needsSignIn, TransportError, type TransportHost } from './transport.ts';
import type { Hub } from './upstream.ts';
import type { Authorizer } from './authorizer.ts';

export interface RemoteResponse extends OutboundResponse {
  /** Where the request ended up. */
  url: URL;
  ok: boolean;
  /** The media type, without parameters. */
  type: string;
}

export const MAX_REDIRECTS = 5;
const MAX_REFUSAL_BYTES = 65_536;
const MAX_NOTICES = 1000;
const NOTICE_TIMEOUT_MS = 30_000;

export function headerOf({ headers }: OutboundResponse, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}

/** Where a response redirects to, if it does, and names a valid address. */
export function redirectOf(response: OutboundResponse, from: URL): URL | undefined {
  const location = response.statusCode >= 300 && response.statusCode < 400 ? headerOf(response, 'location') : undefined;
  return location === undefined ? undefined : (URL.parse(location, from.href) ?? undefined);
}

export const readRefusal = async (response: OutboundResponse): Promise<string> =>
  new TextDecoder().decode(await readResponse(response, MAX_REFUSAL_BYTES));

/** Lets go of a body. Some servers answer with a stream that they never end, so a stream is not waited for. */
export async function discard({ type, body }: RemoteResponse): Promise<void> {
  if (type === EVENT_STREAM) body.on('error', () => undefined).destroy();
  else await body.dump();
}

/** Throws unless the status is one of success. */
export async function expectOk(response: RemoteResponse): Promise<void> {
  if (!response.ok) throw statusError(response.statusCode, await readRefusal(response));
}

/** A legacy server is expected to refuse it, and any other failure of it ends the link with its cause. */
export const isDiscovery = (headers: CallHeaders | undefined): boolean => headers?.['mcp-method'] === 'server/discover';

/** Some servers ask for a sign-in, or for more scope, only when a certain tool is called. The others still work. */
const isVital = ({ body }: OutboundRequest): boolean =>
  typeof body === 'string' && /^"(initialize|server\/discover|tools\/list)"$/.test(membersOf(body).get('method') ?? '');

/** The HTTP side of one connection: its address and credentials, and the owner of every request under way. */
export class Remote {
  readonly url: URL;
  private readonly calls = new Map<number, AbortController>();
  private readonly notices = new Set<AbortController>();
  private readonly headers: Record<string, string> = { 'user-agent': `toolway/${VERSION}` };
  private readonly passthrough: string[];

  constructor(
    private readonly host: TransportHost,
    private readonly http: OutboundHttp,
    { url, headers, passthroughHeaders }: RemoteConnection,
    private readonly hub: Hub,
    private readonly authorizer?: Authorizer,
  ) {
    this.passthrough = passthroughHeaders.map((name) => name.toLowerCase());
    this.url = new URL(url);
    if (this.url.username || this.url.password) {
      const credentials = unescape(`${this.url.username}:${this.url.password}`);
      this.headers.authorization = `Basic ${Buffer.from(credentials).toString('base64')}`;
    }
    for (const [name, value] of Object.entries(headers)) this.headers[name.toLowerCase()] = value.trim();
    this.headers[VIA_HEADER] = hub.id;
  }

  headersFor({ caller, traceHeaders }: RequestOptions): CallHeaders | undefined {
    return caller && Object.assign(relayedHeaders(caller, this.passthrough, this.hub), traceHeaders);
  }

  /** Makes a request and follows its redirects. A server that is unreachable or refuses us ends the connection. */
  async fetch(
    url: URL,
    request: OutboundRequest,
    otherRedirects: 'refused' | 'returned' = 'refused',
  ): Promise<RemoteResponse> {
    const options = { ...request, headers: { ...this.headers, ...request.headers } };
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await (this.authorizer ? this.sendWith(this.authorizer, url, options) : this.send(url, options));
      const { statusCode, headers, body } = response;
      if (statusCode === 401) {
        const error = statusError(statusCode, await readRefusal(response));
        // What one client passes through may be wrong or missing, and the connection is everyone's.
        if (this.passthrough.length === 0) this.host.lose(error.detail);
        throw error;
      }
      const target = redirectOf(response, url);
      // Only 307 and 308 say that the request has not run and may be sent again as it is.
      const mayFollow =
        target?.origin === url.origin && (request.method === 'GET' || statusCode === 307 || statusCode === 308);
      if (!target || (!mayFollow && otherRedirects === 'returned')) {
        const type = headerOf(response, 'content-type')?.split(';')[0]?.trim().toLowerCase() ?? '';
        return { statusCode, headers, body, url, type, ok: statusCode >= 200 && statusCode < 300 };
      }
      await body.dump();
      if (!mayFollow) {
        throw new TransportError(
          'The server answered with a redirect that the hub does not follow.',
          new Failure(
            'http_error',
            `The server redirects (HTTP ${statusCode}) to ${target.origin}${target.pathname}.`,
            'If you trust that address, put it in "url".',
          ),
        );
      }
      url = target;
    }
    const loop = 'The server redirects in a loop.';
    throw new TransportError(loop, new Failure('http_error', loop, 'Check "url".'));
  }

  /** Runs the exchange that carries a message. If it throws, a request fails with that error. */
  carry(
    requestId: number | undefined,
    headers: CallHeaders | undefined,
    exchange: (controller: AbortController) => Promise<void>,
  ): void {
    if (requestId === undefined) {
      this.notice(exchange).catch((error: unknown) =>
        this.warn(`A message was not delivered. ${causeOf(error)}`, headers),
      );
      return;
    }
    const controller = new AbortController();
    this.calls.set(requestId, controller);
    void exchange(controller)
      .catch((error: unknown) => {
        controller.abort();
        if (!this.host.awaits(requestId)) return;
        const failure = error instanceof RpcError ? error : brokenError(error);
        if (!isDiscovery(headers)) this.warn(causeOf(failure), headers);
        this.host.fail(requestId, failure);
      })
      .finally(() => this.calls.delete(requestId));
  }

  /** Runs an exchange that no request's time limit covers. */
  async notice(exchange: (controller: AbortController) => Promise<void>): Promise<void> {
    if (this.notices.size >= MAX_NOTICES) throw new Error('The server is not accepting messages.');
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(new Error('no answer in time')), NOTICE_TIMEOUT_MS).unref();
    this.notices.add(controller);
    try {
      await exchange(controller);
    } finally {
      clearTimeout(timer);
      this.notices.delete(controller);
    }
  }

  release(requestId: number): void {
    this.calls.get(requestId)?.abort();
  }

  releaseAll(): void {
    for (const controller of [...this.calls.values(), ...this.notices]) controller.abort();
  }

  private send(url: URL, request: OutboundRequest): Promise<OutboundResponse> {
    return this.http.request(url, request).catch((error: unknown) => {
      const failure = request.signal.aborted ? undefined : unreachable(error, url);
      if (failure) this.host.lose(failure);
      throw brokenError(error);
    });
  }

  /** A request that is refused for its token has not run, so it may be sent again with a better one. */
  private async sendWith(authorizer: Authorizer, url: URL, request: OutboundRequest): Promise<OutboundResponse> {
    let response: OutboundResponse | undefined;
    try {
      for (let isRepeat = false; ; isRepeat = true) {
        const token = await authorizer.token();
        const headers = token ? { ...request.headers, authorization: `Bearer ${token}` } : request.headers;
        response = await this.send(url, { ...request, headers });
        const { statusCode: status } = response;
        if (status !== 401 && status !== 403) return response;
        // Each challenge may have a header of its own.
        const header = response.headers['www-authenticate']?.toString();
        if (!(await authorizer.recover({ status, header, token, isRepeat }))) return response;
        void response.body.dump();
      }
    } catch (error) {
      void response?.body.dump();
      if (needsSignIn(error) && isVital(request)) this.host.lose(error.detail);
      throw error;
    }
  }

  /** A server may quote what a client passed through, which the mask of its definition does not know. */
  private warn(line: string, headers: CallHeaders | undefined): void {
    for (const name of this.passthrough) {
      const secret = headers?.[name]?.replace(/^\w+ /, '');
      if (secret) line = line.replaceAll(secret, '***');
    }
    this.host.warn(line);
  }
}
