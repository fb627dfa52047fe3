import {
  errorOf,
  membersOf,
  RpcCode,
  RpcError,
  toJsonText,
  withMembers,
  type JsonText,
  type Reply,
} from '@toolway/protocol';
import { attributesOf, endingOf, type Span } from '@toolway/tracing';
import type { Bridge } from './bridge/bridge.ts';
import type { Exchange } from './bridge/exchange.ts';

/** Carries a call in a span of its own, below that of its request. `item` is what the call log names it. */
export async function carryTraced(bridge: Bridge, exchange: Exchange, parent: Span, item: string): Promise<Reply> {
  const { method, route, instanceId, upstream } = exchange;
  const [name, attributes] = attributesOf(method, item);
  const span = parent.call(name, {
    ...attributes,
    'toolway.server.name': route.server.name,
    'toolway.instance.id': instanceId,
    'toolway.instance.pid': upstream.pid,
  });
  try {
    const reply = await bridge.carry(withParent(exchange, span));
    span.end(endingOf(reply));
    return reply;
  } catch (error) {
    span.end(endingOf(errorOf(error instanceof RpcError ? error : new RpcError(RpcCode.InternalError, ''))));
    throw error;
  }
}

/** Names the span in `_meta`, for the server, and in headers, for whatever speaks HTTP on the way. */
function withParent(exchange: Exchange, { carrier }: Span): Exchange {
  const { params, options } = exchange;
  const textOf = (value: string | undefined): JsonText | undefined => (value ? toJsonText(value) : undefined);
  const given = membersOf(params).get('_meta');
  const meta = withMembers(given?.startsWith('{') ? given : '{}', {
    traceparent: textOf(carrier.traceparent),
    tracestate: textOf(carrier.tracestate),
  });
  return {
    ...exchange,
    params: withMembers(params, { _meta: meta }),
    options: { ...options, traceHeaders: carrier, progress: options.progress && { ...options.progress, meta } },
  };
}
