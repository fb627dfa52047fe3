import type { ServerResponse } from 'node:http';
import type { JsonText } from '@toolway/protocol';
import type { Heartbeat, Waiting } from './heartbeat.ts';

const MIB = 2 ** 20;
/** With this much unread, a client gets no more progress or log messages. */
const SLOW_BACKLOG = MIB;
/** With this much unread, it is cut off. */
const MAX_BACKLOG = 64 * MIB;
const QUIET_TICKS = 15;
const END_WAIT_MS = 30_000;

/** Tells nginx and caches to pass each write on at once. */
export const UNBUFFERED = { 'cache-control': 'no-cache, no-transform', 'x-accel-buffering': 'no' } as const;

const standing = new WeakSet<ServerResponse>();

/** Whether a response is a stream that no answer ends, and so is not to be waited for. */
export const isStanding = (response: ServerResponse): boolean => standing.has(response);

/** Server-sent events on one response. */
export class EventStream implements Waiting {
  private quietTicks = 0;

  constructor(
    private readonly response: ServerResponse,
    heartbeat: Heartbeat,
    stands = response.req.method === 'GET',
  ) {
    // It ends when the hub stops, and a proxy would then send its next call on the connection that has come free.
    if (stands) standing.add(response.setHeader('connection', 'close'));
    response.writeHead(200, { 'content-type': 'text/event-stream', ...UNBUFFERED }).flushHeaders();
    const place = heartbeat.waiting.add(this);
    this.onClose(() => heartbeat.waiting.take(place));
  }

  onClose(listener: () => void): void {
    if (this.response.destroyed) queueMicrotask(listener);
    else this.response.once('close', listener);
  }

  /** The data must be one line, as the JSON text that the hub passes on always is. */
  send(data: JsonText, id?: string, event = 'message'): void {
    if (this.response.writableLength > MAX_BACKLOG) this.response.destroy();
    else this.write(`event: ${event}\n${id === undefined ? '' : `id: ${id}\n`}data: ${data}\n\n`);
  }

  /** How long the client waits before it reconnects. No blank line follows, as some would take that for an event. */
  setRetry(ms: number): void {
    this.write(`retry: ${ms}\n`);
  }

  get isBehind(): boolean {
    return this.response.writableLength > SLOW_BACKLOG;
  }

  end(): void {
    // Ending waits for the client to read, which it may never do.
    if (this.response.writableLength > 0) this.response.setTimeout(END_WAIT_MS);
    this.response.end();
  }

  tick(): void {
    if (++this.quietTicks >= QUIET_TICKS && this.response.writableLength === 0) this.write(': keep-alive\n\n');
  }

  private write(text: string): void {
    this.quietTicks = 0;
    if (!this.response.writableEnded) this.response.write(text);
  }
}
