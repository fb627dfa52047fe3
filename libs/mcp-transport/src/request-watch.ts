import { Injectable } from '@nestjs/common';
import { Counters } from '@toolway/activity';
import { Logger } from '@toolway/environment';
import { errorOf, type Reply, type Request, type RpcError } from '@toolway/protocol';
import type { OpenRequest } from './open-request.ts';

const MAX_LOGGED_LENGTH = 100;

/** Shows each MCP request to the operator. */
@Injectable()
export class RequestWatch {
  constructor(
    private readonly counters: Counters,
    private readonly logger: Logger,
  ) {}

  begin({ session, endpoint }: OpenRequest, message: Request): void {
    if (this.logger.isLevelEnabled('debug')) {
      const method = message.method.slice(0, MAX_LOGGED_LENGTH);
      this.logger.debug({ session: session?.label, endpoint: endpoint.path, method }, 'Message received');
    }
  }

  end(_request: OpenRequest, { method }: Request, reply: Reply): void {
    this.counters.countReply(method, reply.kind);
  }

  /** Ends a request before any method has run. */
  refuse(request: OpenRequest, message: Request, error: RpcError): Reply {
    const reply = errorOf(error);
    this.end(request, message, reply);
    return reply;
  }
}
