import { Injectable } from '@nestjs/common';
import { can, timeOrNull, type Account } from '@toolway/access';
import type { Kind } from '@toolway/catalog';
import { pageOf, type ListQuery, type Page } from '@toolway/rest';
import type { Server } from '@toolway/servers';
import { bestOf, type InstanceReport, type State } from '@toolway/supervision';
import { entriesOf, unmatchedNames, ViewsService } from '@toolway/view';
import { pageOfEntries } from '../catalog/entries.ts';
import { Edits } from '../editing/edits.ts';
import { Fleet } from './fleet.ts';
import type { LogQuery, OfferQuery, ServerLogLine, ShownInstance, Status } from './server.schema.ts';

const time = (ms: number): string => new Date(ms).toISOString();

function shown(account: Account, report: InstanceReport): ShownInstance {
  const { displayName = null, pid = null, readyAt, retryAt, lastFailure, usage } = report;
  // A server may print the arguments of its calls.
  const output = can(account, 'operate') ? (lastFailure?.output ?? '') : '';
  return {
    ...report,
    callsInFlight: report.calls,
    displayName,
    pid,
    startedAt: timeOrNull(report.startedAt),
    readyAt: timeOrNull(readyAt),
    retryAt: timeOrNull(retryAt),
    lastFailure: lastFailure ? { ...lastFailure, at: time(lastFailure.at), output } : null,
    usage: usage.map((sample) => ({ ...sample, at: time(sample.at) })),
  };
}

export const stateOf = (instances: readonly InstanceReport[]): State => bestOf(instances.map(({ state }) => state));

/** What a server is doing, and what it offers. */
@Injectable()
export class ServerStatus {
  constructor(
    private readonly edits: Edits,
    private readonly fleet: Fleet,
    private readonly views: ViewsService,
  ) {}

  of(account: Account, server: Server, instances: readonly InstanceReport[]): Status {
    const { id } = server;
    const { offers, verdicts } = this.views.snapshotFor(account.principal).catalog;
    const offer = offers.get(id);
    const { lists = {} } = offer ?? {};
    const count = (kind: Kind): number => lists[kind]?.items.length ?? 0;
    return {
      state: stateOf(instances),
      counts: {
        tools: count('tools'),
        prompts: count('prompts'),
        resources: count('resources'),
        resourceTemplates: count('resourceTemplates'),
      },
      held: offer ? verdicts.countHeld(server, offer) : 0,
      problems: [
        ...new Set(Object.values(lists).flatMap(({ problems }) => problems)),
        ...unmatchedNames(this.views.snapshot, server),
      ],
      instances: instances.map((report) => shown(account, report)),
    };
  }

  async instances(account: Account, ref: string, query: ListQuery): Promise<Page<ShownInstance>> {
    const { id } = this.edits.current.servers.get(ref);
    const reports = (await this.fleet.instances({ serverIds: [id], hasHistory: true }))(id);
    return pageOf(reports, query, {
      orders: { index: (report) => reports.indexOf(report), id: ({ id }) => id },
      idOf: ({ id, replica }) => `${id} ${replica}`,
      textOf: ({ id, displayName = '', replica }) => `${id} ${displayName} ${replica}`,
      show: (report) => shown(account, report),
    });
  }

  async log(ref: string, { instance, replica, ...query }: LogQuery): Promise<Page<ServerLogLine>> {
    const lines = (await this.fleet.log(this.edits.current.servers.get(ref).id)).filter(
      (line) => (instance ?? line.instance) === line.instance && (replica ?? line.replica) === line.replica,
    );
    return pageOf(lines, query, {
      orders: { at: ({ at }) => Date.parse(at) },
      idOf: (line) => `${String(line.serial).padStart(16, '0')} ${line.instance} ${line.replica}`,
      textOf: ({ text }) => text,
      show: (line) => line,
    });
  }

  offer({ principal }: Account, ref: string, { kind, ...query }: OfferQuery): Page<object> {
    return pageOfEntries(
      entriesOf(this.views.snapshotFor(principal), this.edits.current.servers.get(ref).id, kind),
      query,
    );
  }
}
