import { Injectable } from '@nestjs/common';
import { ServersService } from '@toolway/servers';
import { ReportsService, Supervisor, type InstanceReport } from '@toolway/supervision';
import { counter, gauge, type Family } from './family.ts';

/** The servers and their instances on this replica. */
@Injectable()
export class ServerMetrics {
  constructor(
    private readonly servers: ServersService,
    private readonly supervisor: Supervisor,
    private readonly reports: ReportsService,
  ) {}

  read(): Family[] {
    const servers = this.servers.current;
    // Prometheus keeps the label `instance` for the target that it scrapes.
    const instances = servers.flatMap(({ id, name }) =>
      this.reports.instancesOf(id).map((report) => [{ server: name, instance_id: report.id }, report] as const),
    );
    const each = (valueOf: (report: InstanceReport) => number | boolean | undefined) =>
      instances.flatMap(([labels, report]) => {
        const value = valueOf(report);
        return value === undefined ? [] : [[labels, value] as const];
      });
    const cpuOf = ({ usage }: InstanceReport): number | undefined => {
      const latest = usage.at(-1);
      return latest && latest.cpuPercent / 100;
    };
    return [
      gauge(
        'toolway_server_up',
        'Whether an enabled server has an instance that is ready or asleep.',
        servers
          .filter(({ enabled }) => enabled)
          .map(({ id, name }) => [{ server: name }, this.supervisor.availabilityOf(id) === 'up']),
      ),
      gauge(
        'toolway_instance_state',
        'Always 1, with the present state of an instance as a label.',
        instances.map(([labels, { state }]) => [{ ...labels, state }, 1]),
      ),
      gauge(
        'toolway_instance_down',
        'Whether an instance should be running and is not.',
        each(({ isDown }) => isDown),
      ),
      counter(
        'toolway_instance_restarts_total',
        'Restarts of an instance, after a failure or on request.',
        each(({ restarts }) => restarts),
      ),
      gauge(
        'toolway_calls_in_flight',
        'Calls that an instance is working on.',
        each(({ calls }) => calls),
      ),
      gauge('toolway_instance_cpu_ratio', "CPU of an instance's processes at the last sample, in cores.", each(cpuOf)),
      gauge(
        'toolway_instance_resident_memory_bytes',
        "Memory of an instance's processes at the last sample.",
        each(({ usage }) => usage.at(-1)?.residentBytes),
      ),
    ];
  }
}
