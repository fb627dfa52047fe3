import { Injectable } from '@nestjs/common';
import { describeError, Logger } from '@toolway/environment';
import { Replicas } from './replicas.ts';

const LOOK_MS = 1000;

interface Chore {
  readonly name: string;
  readonly everyMs: number;
  readonly work: (signal: AbortSignal) => Promise<unknown>;
  /** Infinity while it runs. */
  dueAt: number;
}

/** Clean-up that one replica does for all. A new leader begins with all of it, since it knows of no earlier turn. */
@Injectable()
export class Chores {
  private readonly chores: Chore[] = [];
  private readonly lifetime = new AbortController();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly replicas: Replicas,
    private readonly logger: Logger,
  ) {}

  /** `name` completes "Cannot…". The work must bear being done by two replicas at once, as when the leader changes. */
  add(name: string, everyMs: number, work: Chore['work']): void {
    this.chores.push({ name, everyMs, work, dueAt: 0 });
  }

  start(): void {
    this.timer = setInterval(() => this.doWhatIsDue(), LOOK_MS).unref();
    this.doWhatIsDue();
  }

  stop(): void {
    clearInterval(this.timer);
    this.lifetime.abort();
  }

  private doWhatIsDue(): void {
    if (this.replicas.leader !== this.replicas.self) return;
    for (const chore of this.chores) if (chore.dueAt <= performance.now()) void this.run(chore);
  }

  private async run(chore: Chore): Promise<void> {
    const { signal } = this.lifetime;
    chore.dueAt = Infinity;
    try {
      await chore.work(signal);
      this.logger.debug({ chore: chore.name }, 'A chore is done');
    } catch (error) {
      if (!signal.aborted) this.logger.warn({ cause: describeError(error) }, `Cannot ${chore.name}`);
    }
    chore.dueAt = performance.now() + chore.everyMs;
  }
}
