import { Get, Query, Res } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { EXPORT_TYPES, Operation, Resource, SignedIn } from '@toolway/rest';
import type { FastifyReply } from 'fastify';
import {
  auditExportQuery,
  auditPageSchema,
  auditQuery,
  type AuditExportQuery,
  type AuditQuery,
} from './audit.schema.ts';
import { AuditService } from './audit.service.ts';

@Resource('audit')
export class AuditController {
  constructor(private readonly audit: AuditService) {}

  @Get()
  @Operation({
    id: 'listAudit',
    summary: 'List changes, sign-ins and refusals',
    permission: 'audit',
    result: auditPageSchema,
  })
  list(@Query({ schema: auditQuery }) query: AuditQuery) {
    return this.audit.list(query);
  }

  @Get('export')
  @Operation({ id: 'exportAudit', summary: 'Download the audit', permission: 'audit', produces: EXPORT_TYPES })
  export(
    @SignedIn() account: Account,
    @Query({ schema: auditExportQuery }) query: AuditExportQuery,
    @Res() reply: FastifyReply,
  ) {
    return this.audit.export(account, query, reply);
  }
}
