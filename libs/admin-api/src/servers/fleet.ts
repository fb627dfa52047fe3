import { Injectable } from '@nestjs/common';
import { Errands, Replicas, type Errand } from '@toolway/replicas';
import { ServersService } from '@toolway/servers';
import { ReportsService, type InstanceReport } from '@toolway/supervision';
import type { ServerLogLine } from './server.schema.ts';

interface Wanted {
  /** Without them, all. */
  readonly serverIds?: readonly string[];
  /** Otherwise only the latest sample of usage. */
  readonly hasHistory?: boolean;
}

/** The instances of a server, those of the oldest replica first. */
export type InstancesOf = (serverId: string) => InstanceReport[];

/** The instances on all replicas that answer. */
@Injectable()
export class Fleet {
  private readonly reported: Errand<Wanted, Record<string, InstanceReport[]>>;
  private readonly logged: Errand<string, ServerLogLine[]>;

  constructor(
    private readonly servers: ServersService,
    private readonly reports: ReportsService,
    private readonly replicas: Replicas,
    errands: Errands,
  ) {
    this.reported = errands.define('instances.report', (wanted: Wanted) => this.reportsHere(wanted));
    this.logged = errands.define('instances.log', (serverId: string) => this.logHere(serverId));
  }

  async instances(wanted: Wanted = {}): Promise<InstancesOf> {
    const byReplica = new Map((await this.reported.gather(wanted)).map(({ replica, result }) => [replica.id, result]));
    byReplica.set(this.replicas.self.id, this.reportsHere(wanted));
    const { all } = this.replicas;
    return (serverId) => all.flatMap(({ id }) => byReplica.get(id)?.[serverId] ?? []);
  }

  async log(serverId: string): Promise<ServerLogLine[]> {
    const others = await this.logged.gather(serverId);
    return [...this.logHere(serverId), ...others.flatMap(({ result }) => result)];
  }

  private reportsHere({ serverIds, hasHistory }: Wanted): Record<string, InstanceReport[]> {
    const reportsOf = (serverId: string): InstanceReport[] =>
      this.reports.instancesOf(serverId).map((one) => (hasHistory ? one : { ...one, usage: one.usage.slice(-1) }));
    return Object.fromEntries((serverIds ?? this.servers.current.map(({ id }) => id)).map((id) => [id, reportsOf(id)]));
  }

  private logHere(serverId: string): ServerLogLine[] {
    return this.reports
      .instancesOf(serverId)
      .flatMap(({ id: instance, replica }) =>
        this.reports
          .logOf(serverId, instance)
          .map((line) => ({ ...line, instance, replica, at: new Date(line.at).toISOString() })),
      );
  }
}
