import { Injectable } from '@nestjs/common';
import { describeError, Logger } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import { ProcessLauncher } from '@toolway/upstreams';
import type { Instance } from './instance.ts';
import type { Run } from './run.ts';

const MAX_SAMPLES = 90;

/** What all the processes of an instance take, its isolated copies included. */
export interface Usage {
  readonly at: number;
  /** Of one core, since the sample before; since the start, for a process that is new. */
  readonly cpuPercent: number;
  readonly residentBytes: number;
  readonly processes: number;
}

/** Each instance, with the runs that count as its own. */
export type Subjects = () => Iterable<readonly [Instance, readonly Run[]]>;

/** Measures all process trees from one reading of the process table. */
@Injectable()
export class UsageSampler {
  private readonly histories = new WeakMap<Instance, readonly Usage[]>();
  private readonly spent = new WeakMap<Run, { cpuMs: number; at: number }>();
  private subjects: Subjects | undefined;
  private timer: NodeJS.Timeout | undefined;
  private hasWarned = false;

  constructor(
    private readonly launcher: ProcessLauncher,
    private readonly settings: SettingsService,
    private readonly logger: Logger,
  ) {}

  start(subjects: Subjects): void {
    this.subjects = subjects;
    this.schedule();
  }

  stop(): void {
    this.subjects = undefined;
    clearTimeout(this.timer);
  }

  /** Oldest first. */
  historyOf(instance: Instance): readonly Usage[] {
    return this.histories.get(instance) ?? [];
  }

  /** Of one instance, or of all. */
  async sample(only?: Instance): Promise<void> {
    const trees = await this.launcher.survey().catch((error: unknown) => {
      if (!this.hasWarned) this.logger.warn({ cause: describeError(error) }, "Cannot measure the servers' processes");
      this.hasWarned = true;
    });
    const now = performance.now();
    for (const [instance, runs] of this.subjects?.() ?? []) {
      if (only && instance !== only) continue;
      const usage = { at: Date.now(), cpuPercent: 0, residentBytes: 0, processes: 0 };
      for (const run of runs) {
        const members = trees?.get(run.upstream?.pid ?? 0) ?? [];
        const cpuMs = members.reduce((sum, member) => sum + member.cpuMs, 0);
        const before = this.spent.get(run) ?? { cpuMs: 0, at: run.openedAt };
        this.spent.set(run, { cpuMs, at: now });
        // A member that ends may take its time out of the sum.
        usage.cpuPercent += Math.round((1000 * Math.max(cpuMs - before.cpuMs, 0)) / Math.max(now - before.at, 1)) / 10;
        usage.residentBytes += members.reduce((sum, member) => sum + member.residentBytes, 0);
        usage.processes += members.length;
      }
      const history = this.historyOf(instance);
      // One empty sample marks the end of the processes, so that the latest is never stale.
      if (trees && (usage.processes > 0 || history.at(-1)?.processes)) {
        this.histories.set(instance, [...history, usage].slice(-MAX_SAMPLES));
      }
    }
  }

  private schedule(): void {
    if (!this.subjects) return;
    const sampleAll = (): void => void this.sample().then(() => this.schedule());
    this.timer = setTimeout(sampleAll, this.settings.current['servers.sampleIntervalMs']).unref();
  }
}
