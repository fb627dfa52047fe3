import {
  notificationText,
  responseText,
  RpcCode,
  type CallHeaders,
  type JsonText,
  type RequestOptions,
} from '@toolway/protocol';
import { mirroredHeaders } from './call-headers.ts';
import { statusError } from './http-failures.ts';
import { errorReplyIn, POST_HEADERS } from './http-session.ts';
import { isDiscovery, readRefusal, type Remote } from './remote.ts';
import { readReply } from './reply-reader.ts';
import type { Transport, TransportHost } from './transport.ts';
import type { Handshake } from './upstream.ts';

/** How a modern server refuses a request. A legacy one refuses them all with the same statuses, but other codes. */
const REFUSAL_STATUSES = [400, 404, 405];
const MODERN_REFUSALS: unknown[] = [RpcCode.HeaderMismatch, RpcCode.MissingCapability, RpcCode.InvalidParams];
const BUSY_STATUSES = [429, 503];
const TOOLS_CHANGED = notificationText('notifications/tools/list_changed');

/** Streamable HTTP of the modern era: each request stands alone, and the hub sends nothing else. */
export class ModernHttpTransport implements Transport {
  private url: URL | undefined;

  constructor(
    private readonly host: TransportHost,
    private readonly remote: Remote,
  ) {}

  connect(): Promise<Handshake> {
    return this.host.greet();
  }

  headersFor(method: string, params: JsonText, options: RequestOptions): CallHeaders {
    return { ...this.remote.headersFor(options), ...mirroredHeaders(method, params, options), ...POST_HEADERS };
  }

  send(text: JsonText, requestId?: number, headers: CallHeaders = {}): void {
    if (requestId === undefined) return;
    this.remote.carry(requestId, headers, (controller) => this.call(text, headers, requestId, controller));
  }

  /** To close a request's stream is to cancel it. */
  release(requestId: number): void {
    this.remote.release(requestId);
  }

  close(): Promise<void> {
    this.remote.releaseAll();
    return Promise.resolve();
  }

  private async call(body: JsonText, headers: CallHeaders, id: number, controller: AbortController): Promise<void> {
    const { host, remote } = this;
    const { signal } = controller;
    const response = await remote.fetch(this.url ?? remote.url, { method: 'POST', headers, body, signal });
    if (response.ok) {
      // Saves every later request its redirect.
      this.url ??= response.url;
      return readReply(host, response, { id, controller });
    }
    const refusal = await readRefusal(response);
    const reply = errorReplyIn(refusal);
    const isRefusal = REFUSAL_STATUSES.includes(response.statusCode);
    if (isRefusal && !MODERN_REFUSALS.includes(reply?.value.code)) host.doubtEra();
    // The tool's schema may now mark other arguments, and the spec's remedy is to list the tools again.
    if (reply?.value.code === RpcCode.HeaderMismatch && headers['mcp-method'] === 'tools/call')
      host.receive(TOOLS_CHANGED);
    // Its error would pass for a refusal of the era.
    const isTooBusy = isDiscovery(headers) && BUSY_STATUSES.includes(response.statusCode);
    // A server that turns a request away by its headers may not have read its id.
    if (!reply || isTooBusy || !(isRefusal || reply.id === String(id))) throw statusError(response.statusCode, refusal);
    host.receive(responseText(String(id), reply), id);
  }
}
