import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { FastifyRequest } from 'fastify';
import type { Carrier, Span } from './tracer.ts';

export const REQUEST_ID_HEADER = 'x-request-id';

const ACCEPTED_ID = /^[\w.:@+=/-]{1,128}$/;
const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})[\da-f]{16}-[\da-f]{2}/;

/** A count after a prefix of this process is unique among replicas, and costs a call less than a UUID. */
const PREFIX = `${randomBytes(6).toString('hex')}-`;
let count = 0;

/** The id that a client or proxy has given a request, if that is fit for a header and a log, or else a new one. */
export function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers[REQUEST_ID_HEADER];
  return typeof given === 'string' && ACCEPTED_ID.test(given) ? given : PREFIX + String(++count);
}

/** Work that is done for one HTTP request. */
export interface Identified {
  readonly requestId: string;
  readonly headers: Carrier;
  /** Only while traces are on. */
  readonly span?: Span | undefined;
}

export interface TracedRequest extends FastifyRequest {
  span?: Span | undefined;
}

/** For a line of the log. Where the hub has no span, the client may still have a trace. */
export const idsOf = ({ requestId, span, headers }: Identified) => ({
  requestId,
  traceId: span?.traceId ?? TRACEPARENT.exec(String(headers.traceparent))?.[1],
});

export const idsOfHttp = ({ id, span, headers }: TracedRequest) => idsOf({ requestId: id, span, headers });
