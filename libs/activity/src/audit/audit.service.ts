import { Injectable } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { AuditEntryEntity, AuditTrail } from '@toolway/changes';
import { sendExport, type Page } from '@toolway/rest';
import type { FastifyReply } from 'fastify';
import { DataSource } from 'typeorm';
import { EXPORT_PAGE, pageOfLog } from '../log-query.ts';
import { auditEntrySchema, type AuditEntry, type AuditExportQuery, type AuditQuery } from './audit.schema.ts';

@Injectable()
export class AuditService {
  constructor(
    private readonly dataSource: DataSource,
    private readonly trail: AuditTrail,
  ) {}

  async list({ action, actor, target, ...query }: AuditQuery): Promise<Page<AuditEntry>> {
    if (!query.cursor) await this.trail.flush();
    const rows = this.dataSource.manager.createQueryBuilder(AuditEntryEntity, 'log');
    const page = await pageOfLog(rows, query, `concat_ws(' ', log.action, log.actor_name, log.target_name)`, [
      [`:action IN (log.action, split_part(log.action, '.', 1))`, { action }],
      ['log.actor_name = :actor', { actor }],
      [':target IN (log.target_id, log.target_name)', { target }],
    ]);
    return {
      ...page,
      items: page.items.map(({ at, ...row }) => auditEntrySchema.parse({ ...row, at: at.toISOString() })),
    };
  }

  async export(account: Account, { format, ...query }: AuditExportQuery, reply: FastifyReply): Promise<void> {
    await this.trail.note(account.actor, { action: 'audit.export', targetName: format, after: query });
    await sendExport(account, reply, {
      name: 'audit',
      format,
      columns: Object.keys(auditEntrySchema.shape),
      pageAt: (cursor) => this.list({ ...query, cursor, limit: EXPORT_PAGE }),
    });
  }
}
