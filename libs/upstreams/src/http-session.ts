import { setTimeout as sleep } from 'node:timers/promises';
import type { JsonText, Revision } from '@toolway/protocol';
import { EVENT_STREAM } from './event-stream.ts';
import { headerOf, type Remote, type RemoteResponse } from './remote.ts';

const SESSION_HEADER = 'mcp-session-id';
const DELETE_TIMEOUT_MS = 2000;

/** The requests of one Streamable HTTP session. A server that keeps no state gives it no id. */
export class HttpSession {
  revision: Revision | undefined;
  /** Its first request is `initialize`; the later ones wait for the handshake. */
  hasBegun = false;
  /** Aborted when the session is given up. */
  readonly ended = new AbortController();
  private id: string | undefined;
  private url: URL | undefined;

  constructor(private readonly remote: Remote) {}

  async post(body: JsonText, signal: AbortSignal): Promise<RemoteResponse> {
    const headers = this.headers({ accept: `application/json, ${EVENT_STREAM}`, 'content-type': 'application/json' });
    const response = await this.remote.fetch(this.address(), { method: 'POST', headers, body, signal });
    if (response.ok && !this.url) {
      this.id = headerOf(response, SESSION_HEADER);
      // Saves every later request its redirect.
      this.url = response.url;
    }
    return response;
  }

  get(lastEventId: string | undefined, signal: AbortSignal): Promise<RemoteResponse> {
    const headers = this.headers({ accept: EVENT_STREAM, ...(lastEventId && { 'last-event-id': lastEventId }) });
    return this.remote.fetch(this.address(), { method: 'GET', headers, signal });
  }

  /** Whether a refusal says that the server has lost this session. The spec says 404, but many servers say 400. */
  isLost(status: number, body: string): boolean {
    return this.id !== undefined && (status === 404 || (status === 400 && /session|not initiali[sz]ed/i.test(body)));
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
    return this.url ?? this.remote.address();
  }

  private headers(headers: Record<string, string>): Record<string, string> {
    if (this.id !== undefined) headers[SESSION_HEADER] = this.id;
    if (this.revision) headers['mcp-protocol-version'] = this.revision;
    return headers;
  }
}
