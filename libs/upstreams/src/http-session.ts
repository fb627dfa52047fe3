import { setTimeout as sleep } from 'node:timers/promises';
import {
  parseMessage,
  requestText,
  RpcCode,
  type CallHeaders,
  type JsonText,
  type Response,
  type Revision,
} from '@toolway/protocol';
import { EVENT_STREAM } from './event-stream.ts';
import { discard, expectOk, headerOf, readRefusal, type Remote, type RemoteResponse } from './remote.ts';

export const POST_HEADERS = { accept: `application/json, ${EVENT_STREAM}`, 'content-type': 'application/json' };

const SESSION_HEADER = 'mcp-session-id';
const DELETE_TIMEOUT_MS = 2000;
/** The spec says 404, but many servers say 400. */
const LOST_STATUSES = [400, 404];

/** The JSON-RPC error in the body of a refusal, if it holds one. */
export function errorReplyIn(body: string): Response | undefined {
  const message = parseMessage(body);
  return !Array.isArray(message) && message.kind === 'error' ? message : undefined;
}

/** The requests of one Streamable HTTP session. A server that keeps no state gives it no id. */
export class HttpSession {
  revision: Revision | undefined;
  /** Its first request is `initialize`; the later ones wait for the handshake. */
  hasBegun = false;
  /** Aborted when the session is given up. */
  readonly ended = new AbortController();
  private id: string | undefined;
  private url: URL | undefined;
  private probes = 0;

  constructor(private readonly remote: Remote) {}

  /** Posts `initialize`. */
  async begin(body: JsonText, signal: AbortSignal): Promise<RemoteResponse> {
    this.hasBegun = true;
    const response = await this.post(body, signal);
    await expectOk(response);
    this.id = headerOf(response, SESSION_HEADER);
    // Saves every later request its redirect.
    this.url = response.url;
    return response;
  }

  post(body: JsonText, signal: AbortSignal, relayed?: CallHeaders): Promise<RemoteResponse> {
    const headers = this.headers({ ...relayed, ...POST_HEADERS });
    return this.remote.fetch(this.address(), { method: 'POST', headers, body, signal });
  }

  get(lastEventId: string | undefined, signal: AbortSignal, relayed?: CallHeaders): Promise<RemoteResponse> {
    const headers = this.headers({
      ...relayed,
      accept: EVENT_STREAM,
      ...(lastEventId && { 'last-event-id': lastEventId }),
    });
    return this.remote.fetch(this.address(), { method: 'GET', headers, signal });
  }

  /**
   * Whether a refusal means that the server has lost this session. The same statuses may report a call that ran and
   * failed, and no wording tells the two apart, so it counts only if a ping is turned away too.
   */
  async isLost(status: number, signal: AbortSignal): Promise<boolean> {
    if (this.id === undefined || !LOST_STATUSES.includes(status)) return false;
    const response = await this.post(requestText(`"probe-${++this.probes}"`, 'ping', '{}'), signal);
    if (response.statusCode !== status) {
      await discard(response);
      return false;
    }
    return errorReplyIn(await readRefusal(response))?.value.code !== RpcCode.MethodNotFound;
  }

  /** Tells the server, as a courtesy: it may refuse, or be gone. */
  async end(): Promise<void> {
    this.ended.abort();
    if (this.id === undefined) return;
    const controller = new AbortController();
    const { signal } = controller;
    const deleted = this.remote.fetch(this.address(), { method: 'DELETE', headers: this.headers({}), signal });
    // An abort alone is no bound, since it takes effect only once the connection is made.
    const waits = [deleted.then(({ body }) => body.dump()), sleep(DELETE_TIMEOUT_MS, undefined, { signal })];
    await Promise.race(waits).catch(() => undefined);
    controller.abort();
  }

  private address(): URL {
    return this.url ?? this.remote.url;
  }

  private headers(headers: Record<string, string>): Record<string, string> {
    if (this.id !== undefined) headers[SESSION_HEADER] = this.id;
    if (this.revision) headers['mcp-protocol-version'] = this.revision;
    return headers;
  }
}
