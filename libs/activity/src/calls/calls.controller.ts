import { Get, Query, Res } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { EXPORT_TYPES, Operation, Resource, SignedIn } from '@toolway/rest';
import type { FastifyReply } from 'fastify';
import {
  callPageSchema,
  callsExportQuery,
  callsQuery,
  type CallsExportQuery,
  type CallsQuery,
} from './calls.schema.ts';
import { CallsService } from './calls.service.ts';

@Resource('calls')
export class CallsController {
  constructor(private readonly calls: CallsService) {}

  @Get()
  @Operation({ id: 'listCalls', summary: 'List calls', permission: 'observe', result: callPageSchema })
  list(@SignedIn() account: Account, @Query({ schema: callsQuery }) query: CallsQuery) {
    return this.calls.list(account, query);
  }

  @Get('export')
  @Operation({ id: 'exportCalls', summary: 'Download the call log', permission: 'observe', produces: EXPORT_TYPES })
  export(
    @SignedIn() account: Account,
    @Query({ schema: callsExportQuery }) query: CallsExportQuery,
    @Res() reply: FastifyReply,
  ) {
    return this.calls.export(account, query, reply);
  }
}
