import { Injectable } from '@nestjs/common';
import { can, timeOrNull, type Account } from '@toolway/access';
import { CatalogService, type Kind } from '@toolway/catalog';
import { pageOf, type ListQuery, type Page } from '@toolway/rest';
import type { Server } from '@toolway/servers';
import { ReportsService, Supervisor, type InstanceReport } from '@toolway/supervision';
import { entriesOf, unmatchedNames, ViewsService } from '@toolway/view';
import { pageOfEntries } from '../catalog/entries.ts';
import { Edits } from '../editing/edits.ts';
import type { LogQuery, OfferQuery, ShownInstance, Status } from './server.schema.ts';

const time = (ms: number): string => new Date(ms).toISOString();

function shown(account: Account, report: InstanceReport): ShownInstance {
  const { displayName = null, pid = null, readyAt, retryAt, lastFailure, usage } = report;
  // A server may print the arguments of its calls.
  const output = can(account, 'operate') ? (lastFailure?.output ?? '') : '';
  return {
    ...report,
    displayName,
    pid,
    readyAt: timeOrNull(readyAt),
    retryAt: timeOrNull(retryAt),
    lastFailure: lastFailure ? { ...lastFailure, at: time(lastFailure.at), output } : null,
    usage: usage.map((sample) => ({ ...sample, at: time(sample.at) })),
  };
}

/** What a server is doing on this replica, and what it offers. */
@Injectable()
export class ServerStatus {
  constructor(
    private readonly edits: Edits,
    private readonly supervisor: Supervisor,
    private readonly reports: ReportsService,
    private readonly catalog: CatalogService,
    private readonly views: ViewsService,
  ) {}

  of(account: Account, server: Server): Status {
    const { id } = server;
    const { lists = {} } = this.catalog.current.offers.get(id) ?? {};
    const count = (kind: Kind): number => lists[kind]?.items.length ?? 0;
    return {
      state: this.supervisor.stateOf(id),
      counts: {
        tools: count('tools'),
        prompts: count('prompts'),
        resources: count('resources'),
        resourceTemplates: count('resourceTemplates'),
      },
      problems: [
        ...Object.values(lists).flatMap(({ problems }) => problems),
        ...unmatchedNames(this.views.snapshot, server),
      ],
      instances: this.reports
        .instancesOf(id)
        .map((report) => shown(account, { ...report, usage: report.usage.slice(-1) })),
    };
  }

  instances(account: Account, ref: string, query: ListQuery): Page<ShownInstance> {
    const reports = this.reports.instancesOf(this.edits.current.servers.get(ref).id);
    return pageOf(reports, query, {
      orders: { index: (report) => reports.indexOf(report), id: ({ id }) => id },
      idOf: ({ id }) => id,
      textOf: ({ id, displayName = '' }) => `${id} ${displayName}`,
      show: (report) => shown(account, report),
    });
  }

  log(ref: string, { instance, ...query }: LogQuery): Page<object> {
    const { id } = this.edits.current.servers.get(ref);
    const lines = this.reports
      .instancesOf(id)
      .filter((report) => (instance ?? report.id) === report.id)
      .flatMap((report) => this.reports.logOf(id, report.id).map((line) => ({ ...line, instance: report.id })));
    return pageOf(lines, query, {
      orders: { at: ({ at }) => at },
      idOf: (line) => `${String(line.serial).padStart(16, '0')} ${line.instance}`,
      textOf: ({ text }) => text,
      show: (line) => ({ ...line, at: time(line.at) }),
    });
  }

  offer(ref: string, { kind, ...query }: OfferQuery): Page<object> {
    return pageOfEntries(entriesOf(this.views.snapshot, this.edits.current.servers.get(ref).id, kind), query);
  }
}
