import { Injectable } from '@nestjs/common';
import { Replicas } from '@toolway/replicas';
import type { Tags } from '@toolway/servers';
import type { FailureCode } from '@toolway/upstreams';
import type { LogLine } from './instance-log.ts';
import type { Instance } from './instance.ts';
import type { Phase } from './run.ts';
import { isFailing, type State } from './states.ts';
import { Supervisor } from './supervisor.ts';
import { UsageSampler, type Usage } from './usage-sampler.ts';

/** Times are in milliseconds since 1970. */
export interface InstanceReport {
  readonly id: string;
  readonly displayName: string | undefined;
  readonly replica: string;
  readonly tags: Tags;
  readonly state: State;
  readonly isDown: boolean;
  readonly phase: Phase | undefined;
  readonly pid: number | undefined;
  readonly startedAt: number | undefined;
  readonly readyAt: number | undefined;
  readonly restarts: number;
  readonly calls: number;
  readonly isolatedCopies: number;
  /** In a row, with no stable run since. */
  readonly failures: number;
  readonly isCrashLoop: boolean;
  readonly retryAt: number | undefined;
  /** Its own or a copy's, kept after that is running again. */
  readonly lastFailure: { at: number; code: FailureCode; reason: string; remedy: string; output: string } | undefined;
  /** Oldest first. */
  readonly usage: readonly Usage[];
}

/** One that is being tried again is down still. */
const isDown = ({ state, failures }: Instance): boolean =>
  isFailing(state) || state === 'unhealthy' || (state === 'starting' && failures.count > 0);

/** What admins may see of the instances on this replica. It names paths and hosts, and no secret. */
@Injectable()
export class ReportsService {
  constructor(
    private readonly supervisor: Supervisor,
    private readonly sampler: UsageSampler,
    private readonly replicas: Replicas,
  ) {}

  instancesOf(serverId: string): InstanceReport[] {
    const pool = this.supervisor.poolOf(serverId);
    return (pool?.instances ?? []).map((instance) => {
      const { plan, state, run, readyAt, restarts, retryAt, failures } = instance;
      const copies = pool?.isolation.copiesOf(instance) ?? [];
      const [latest] = [instance, ...copies].flatMap((one) => one.failures.last ?? []).sort((a, b) => b.at - a.at);
      const { at = 0, failure } = latest ?? {};
      return {
        id: plan.id,
        displayName: plan.displayName,
        replica: this.replicas.self.name,
        tags: plan.tags,
        state,
        isDown: isDown(instance),
        phase: state === 'starting' ? run?.phase : undefined,
        pid: run?.upstream?.pid,
        startedAt: run?.startedAt,
        readyAt,
        restarts,
        calls: [instance, ...copies].reduce((sum, one) => sum + (one.run?.leases ?? 0), 0),
        isolatedCopies: copies.length,
        failures: failures.count,
        isCrashLoop: failures.isLoop,
        retryAt,
        lastFailure: failure && {
          at,
          code: failure.code,
          reason: failure.reason,
          remedy: failure.remedy,
          output: failure.output,
        },
        usage: this.sampler.historyOf(instance),
      };
    });
  }

  /** A server's own state is that of its best instance, and so hides this. */
  hasInstanceDown(serverId: string): boolean {
    return this.supervisor.poolOf(serverId)?.instances.some(isDown) ?? false;
  }

  /** The lines after the one with this serial number. */
  logOf(serverId: string, instanceId: string, after = 0): LogLine[] {
    const instance = this.supervisor.poolOf(serverId)?.instances.find(({ plan }) => plan.id === instanceId);
    return instance?.log.after(after) ?? [];
  }
}
