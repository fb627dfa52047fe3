import { Injectable } from '@nestjs/common';
import { Counters } from '@toolway/activity';
import { Logger } from '@toolway/environment';
import { errorOf, isJsonObject, type Reply, type Request, type RpcError } from '@toolway/protocol';
import { attributesOf, endingOfRequest, idsOf, Tracing, type Span, type Tracer } from '@toolway/tracing';
import type { OpenRequest } from './open-request.ts';

const MAX_SHOWN_LENGTH = 200;

/** The copy lets go of the request, which a slice would keep in memory for as long as the span. */
const clipped = (text: string): string => Buffer.from(text.slice(0, MAX_SHOWN_LENGTH)).toString();

/** Shows each MCP request to the operator. */
@Injectable()
export class RequestWatch {
  constructor(
    private readonly counters: Counters,
    private readonly tracing: Tracing,
    private readonly logger: Logger,
  ) {}

  begin(request: OpenRequest, message: Request): void {
    const { tracer } = this.tracing;
    if (tracer) request.span = spanOf(tracer, request, message);
    if (this.logger.isLevelEnabled('debug')) {
      const facts = {
        session: request.session?.label,
        endpoint: request.endpoint.path,
        method: clipped(message.method),
      };
      this.logger.debug({ ...idsOf(request), ...facts }, 'Message received');
    }
  }

  end({ span, isTransferred }: OpenRequest, { method }: Request, reply: Reply): void {
    if (!isTransferred) this.counters.countReply(method, reply.kind);
    span?.end(endingOfRequest(clipped(method), reply));
  }

  /** Ends a request before any method has run. */
  refuse(request: OpenRequest, message: Request, error: RpcError): Reply {
    const reply = errorOf(error);
    this.end(request, message, reply);
    return reply;
  }
}

function spanOf(tracer: Tracer, request: OpenRequest, { method, params }: Request): Span {
  const { name, uri, _meta } = params.value;
  const item = method === 'resources/read' ? uri : name;
  // The query of a URI holds the caller's arguments.
  const shown = typeof item === 'string' ? clipped(item).replace(/[?#].*/s, '') : undefined;
  const [spanName, attributes] = attributesOf(clipped(method), shown);
  const facts = {
    'jsonrpc.request.id': clipped(request.id.replace(/^"|"$/g, '')),
    'mcp.protocol.version': request.revision,
    // The session's id is a credential of sorts.
    'mcp.session.id': request.session?.label,
    'toolway.endpoint': request.endpoint.path,
    'toolway.principal.name': request.principal.name,
    'toolway.request.id': request.requestId,
  };
  return tracer.serve(spanName, { ...attributes, ...facts }, request.headers, isJsonObject(_meta) ? _meta : undefined);
}
