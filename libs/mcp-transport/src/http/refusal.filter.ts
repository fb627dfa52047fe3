import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { Refusals } from '@toolway/auth';
import { ProtectedResources } from '@toolway/authorization';
import { errorOf, responseText, RpcCode, RpcError } from '@toolway/protocol';
import type { FastifyReply } from 'fastify';
import { MalformedMessage } from '../read-messages.ts';

/** MCP routes refuse in JSON-RPC, which is all that their clients read. */
@Catch(HubError, MalformedMessage)
export class RefusalFilter implements ExceptionFilter {
  constructor(
    private readonly refusals: Refusals,
    private readonly resources: ProtectedResources,
  ) {}

  catch(refusal: HubError | MalformedMessage, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>().type('application/json');
    if (refusal instanceof MalformedMessage) {
      this.refusals.note(reply.request, new HubError('invalid_request', refusal.error.message));
      void reply.status(400).send(responseText(refusal.id, errorOf(refusal.error)));
      return;
    }
    this.refusals.note(reply.request, refusal);
    const error = new RpcError(RpcCode.Refused, refusal.message, { code: refusal.code });
    void reply
      .status(refusal.status)
      .headers(this.resources.withPointer(refusal.headers, reply.request))
      .send(responseText('null', errorOf(error)));
  }
}
