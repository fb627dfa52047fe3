import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { OutboundResponse } from '@toolway/environment';
import { LineReader } from '@toolway/protocol';
import { tooLarge, type OversizeHandlers } from './oversized.ts';

export const EVENT_STREAM = 'text/event-stream';
export const EVENT_PREFIX = /^data:/;

const FIELD_BYTES = 'data: \r'.length;
const BYTE_ORDER_MARK = /^\uFEFF/;

export interface EventHandlers extends OversizeHandlers {
  onEvent: (event: EventSourceMessage) => void;
  onRetry?: (ms: number) => void;
}

/** An event with no data only gives an id to resume from. */
export const holdsMessage = ({ event = 'message', data }: EventSourceMessage): boolean =>
  event === 'message' && data !== '';

/** Reads server-sent events until the stream ends. */
export async function readEvents({ body }: OutboundResponse, maxBytes: number, handlers: EventHandlers): Promise<void> {
  const parser = createParser({
    onEvent: handlers.onEvent,
    onRetry: handlers.onRetry,
    maxBufferSize: maxBytes + FIELD_BYTES,
    onError: ({ type }) => {
      if (type === 'max-buffer-size-exceeded') throw tooLarge(maxBytes);
    },
  });
  // The parser can only give up on a stream, while the line reader drops one message and carries on.
  const lines = new LineReader(maxBytes + FIELD_BYTES, {
    onLine: (line) => parser.feed(`${line.replace(BYTE_ORDER_MARK, '')}\n`),
    onLimit: handlers.onLimit,
    onOverflow: handlers.onOverflow,
  });
  for await (const chunk of body as AsyncIterable<Buffer>) lines.push(chunk);
}
