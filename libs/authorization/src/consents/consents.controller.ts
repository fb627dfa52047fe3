import { Body, Get, Post, Res } from '@nestjs/common';
import type { Account, ErrorCode } from '@toolway/access';
import { Operation, Ref, Resource, SignedIn } from '@toolway/rest';
import type { FastifyReply } from 'fastify';
import { consentSchema, decidedSchema, decisionSchema, type Decision } from './consent.schema.ts';
import { ConsentsService } from './consents.service.ts';

const errors: ErrorCode[] = ['not_found', 'unknown_endpoint', 'route_disabled'];

/** For the console's consent page. They need the cookie that `/oauth/authorize` has set. */
@Resource('consents', 'authorizations')
export class ConsentsController {
  constructor(private readonly consents: ConsentsService) {}

  @Get(':ref')
  @Operation({
    id: 'getConsent',
    summary: "Read a client's request for access",
    permission: 'self',
    result: consentSchema,
    errors,
  })
  get(@SignedIn() account: Account, @Ref() id: string, @Res({ passthrough: true }) reply: FastifyReply) {
    return this.consents.get(account, id, reply);
  }

  @Post(':ref')
  @Operation({
    id: 'decideConsent',
    summary: "Allow or decline a client's request",
    permission: 'self',
    result: decidedSchema,
    errors,
  })
  decide(
    @SignedIn() account: Account,
    @Ref() id: string,
    @Body({ schema: decisionSchema }) decision: Decision,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    return this.consents.decide(account, id, decision, reply);
  }
}
