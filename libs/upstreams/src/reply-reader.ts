import { setTimeout as sleep } from 'node:timers/promises';
import { LineReader, parseMessage, RpcError } from '@toolway/protocol';
import { EVENT_PREFIX, EVENT_STREAM, holdsMessage, readEvents, type EventHandlers } from './event-stream.ts';
import { notMcpError } from './http-failures.ts';
import { oversizeHandlers, tooLarge } from './oversized.ts';
import type { RemoteResponse } from './remote.ts';
import type { TransportHost } from './transport.ts';
import { MAX_TIMER_MS } from './within.ts';

export const MIN_RETRY_MS = 100;
/** Resumptions in a row that may bring nothing, from a server that did not ask to be polled. */
const MAX_EMPTY_RESUMPTIONS = 3;
/** A stream that the server ends after its reply leaves a connection to reuse, so it is given a moment to. */
const LINGER_MS = 1000;

/** Where to take up a stream again, and how long the server wants us to wait first. */
export interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
}

/** One request over HTTP. */
export interface Exchange {
  id: number;
  controller: AbortController;
  /** Takes up its stream after an event. The modern era has no such thing. */
  resume?: (lastEventId: string) => Promise<RemoteResponse>;
}

/** Hands the messages of a stream to the host. `origin` is the request whose stream it is, if any. */
export const eventHandlers = (host: TransportHost, position: StreamPosition, origin?: number): EventHandlers => ({
  onEvent: (event) => {
    position.lastEventId = event.id ?? position.lastEventId;
    if (holdsMessage(event)) host.receive(event.data, origin);
  },
  onRetry: (ms) => (position.retryMs = Math.min(Math.max(ms, MIN_RETRY_MS), MAX_TIMER_MS)),
  ...oversizeHandlers(host, EVENT_PREFIX),
});

/** Reads the response to a POST until the reply, and throws if it holds none. */
export async function readReply(host: TransportHost, response: RemoteResponse, exchange: Exchange): Promise<void> {
  if (response.type === EVENT_STREAM) await followStream(host, response, exchange);
  else await readJson(host, response, exchange.id);
  if (host.awaits(exchange.id)) throw notMcpError(response.type);
}

/** Some servers stream their notifications as lines of a JSON body, ahead of the reply. */
async function readJson(host: TransportHost, { body }: RemoteResponse, id: number): Promise<void> {
  const reply: string[] = [];
  let length = 0;
  const overflow = (): never => {
    throw tooLarge(host.maxMessageBytes);
  };
  const lines = new LineReader(host.maxMessageBytes, {
    onLine: (line) => {
      if (length === 0 && isNotification(line)) host.receive(line, id);
      else if ((length += Buffer.byteLength(line)) > host.maxMessageBytes) overflow();
      else if (line) reply.push(line);
    },
    onLimit: overflow,
  });
  for await (const chunk of body as AsyncIterable<Buffer>) lines.push(chunk);
  lines.flush();
  host.receive(reply.join(' ').replace(/^\uFEFF/, ''), id);
}

function isNotification(line: string): boolean {
  if (!line.slice(0, 100).includes('"notifications/')) return false;
  const message = parseMessage(line);
  return !Array.isArray(message) && message.kind === 'notification';
}

async function followStream(host: TransportHost, response: RemoteResponse, exchange: Exchange): Promise<void> {
  const { id, controller, resume } = exchange;
  const position: StreamPosition = {};
  let linger: NodeJS.Timeout | undefined;
  const { onEvent, onRetry } = eventHandlers(host, position, id);
  const handlers: EventHandlers = {
    onRetry,
    onEvent: (event) => {
      onEvent(event);
      if (!host.awaits(id)) linger ??= setTimeout(() => controller.abort(), LINGER_MS).unref();
    },
    onLimit: () => {
      throw tooLarge(host.maxMessageBytes);
    },
  };

  for (let empty = 0; ;) {
    const before = position.lastEventId;
    await readEvents(response, host.maxMessageBytes, handlers).catch((error: unknown) => {
      if (error instanceof RpcError || !resume || !position.lastEventId) throw error;
    });
    clearTimeout(linger);
    empty = position.lastEventId === before && position.retryMs === undefined ? empty + 1 : 0;
    if (!host.awaits(id) || !resume || !position.lastEventId || empty >= MAX_EMPTY_RESUMPTIONS) return;
    await sleep(position.retryMs ?? MIN_RETRY_MS, undefined, { signal: controller.signal });
    response = await resume(position.lastEventId);
    if (!response.ok || response.type !== EVENT_STREAM) throw notMcpError(EVENT_STREAM);
  }
}
