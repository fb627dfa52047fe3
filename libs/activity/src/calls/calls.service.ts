import { Injectable } from '@nestjs/common';
import { can, HubError, type Account } from '@toolway/access';
import { RosterService } from '@toolway/auth';
import { AuditTrail } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import { sendExport, type Page } from '@toolway/rest';
import { ServersService } from '@toolway/servers';
import type { FastifyReply } from 'fastify';
import { DataSource } from 'typeorm';
import { CallLog } from '../call-log.ts';
import { CallEntity, FAILURES } from '../call.entity.ts';
import { EXPORT_PAGE, pageOfLog } from '../log-query.ts';
import { serverMeant } from '../server-filter.ts';
import { callSchema, type CallsExportQuery, type CallsQuery, type LoggedCall } from './calls.schema.ts';

const MAX_PAGE_WITH_PAYLOADS = 100;
const PAYLOADS = ['request', 'response'];

function checkMayRead(account: Account, payloads: boolean | undefined): void {
  if (payloads && !can(account, 'manage')) throw new HubError('forbidden', 'Only an admin may read payloads.');
}

@Injectable()
export class CallsService {
  constructor(
    private readonly dataSource: DataSource,
    private readonly callLog: CallLog,
    private readonly secrets: Secrets,
    private readonly trail: AuditTrail,
    private readonly roster: RosterService,
    private readonly servers: ServersService,
  ) {}

  async list(account: Account, given: CallsQuery): Promise<Page<LoggedCall>> {
    const { user, key, server, tool, kind, outcome, payloads, ...query } = given;
    checkMayRead(account, payloads);
    if (!query.cursor) await this.callLog.flush();
    const rows = this.dataSource.manager.createQueryBuilder(CallEntity, 'log');
    if (payloads) rows.addSelect(PAYLOADS.map((column) => `log.${column}`));
    const limit = payloads ? Math.min(query.limit, MAX_PAGE_WITH_PAYLOADS) : query.limit;
    const text = `concat_ws(' ', log.name, log.server_name, log.principal_name, log.username)`;
    const page = await pageOfLog(rows, { ...query, limit }, text, [
      ['log.username = :user', { user: this.roster.current.user(user ?? null)?.username ?? user }],
      [':key IN (log.principal_id, log.principal_name)', { key }],
      [':server IN (log.server_name, CAST(log.server_id AS text))', { server: serverMeant(this.servers, server) }],
      ['log.name = :tool', { tool }],
      ['log.kind = :kind', { kind }],
      ['log.outcome IN (:...outcomes)', { outcomes: outcome === 'failed' ? FAILURES : outcome && [outcome] }],
    ]);
    const open = (sealed: string | null | undefined) => sealed && this.secrets.open(sealed);
    const items = page.items.map(({ at, request, response, ...row }) =>
      callSchema.parse({ ...row, at: at.toISOString(), request: open(request), response: open(response) }),
    );
    return { ...page, items };
  }

  async export(account: Account, { format, ...query }: CallsExportQuery, reply: FastifyReply): Promise<void> {
    checkMayRead(account, query.payloads);
    await this.trail.note(account.actor, { action: 'calls.export', targetName: format, after: query });
    await sendExport(account, reply, {
      name: 'calls',
      format,
      columns: Object.keys(callSchema.shape).filter((column) => query.payloads || !PAYLOADS.includes(column)),
      pageAt: (cursor) => this.list(account, { ...query, cursor, limit: EXPORT_PAGE }),
    });
  }
}
