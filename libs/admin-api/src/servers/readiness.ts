import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { ALL_KINDS, CatalogService } from '@toolway/catalog';
import { CancelSignal, Waiters } from '@toolway/protocol';
import { Errands, Replicas, type Errand, type Replica } from '@toolway/replicas';
import { isFailing, ReportsService, Supervisor, type InstanceReport } from '@toolway/supervision';

const isOnItsWay = ({ state }: InstanceReport): boolean => ['starting', 'stopping', 'unhealthy'].includes(state);

interface Goal {
  readonly state: 'ready' | 'stopped';
  readonly serverId: string;
  readonly instanceId?: string | undefined;
  readonly timeoutMs: number;
  /** Begins the message if it does not become ready. */
  readonly done: string;
}

/** Lets a request wait for a server, so that a script need not poll. */
@Injectable()
export class Readiness {
  private readonly waiters = new Waiters();
  private readonly elsewhere: Errand<Goal>;

  constructor(
    private readonly reports: ReportsService,
    private readonly catalog: CatalogService,
    private readonly replicas: Replicas,
    supervisor: Supervisor,
    errands: Errands,
  ) {
    this.elsewhere = errands.define('servers.await', (goal: Goal) => supervisor.started.then(() => this.here(goal)));
    supervisor.events.on('status', () => this.waiters.wake());
    catalog.events.on('read', () => this.waiters.wake());
  }

  async until(goal: Goal, on: readonly Replica[] = this.replicas.all): Promise<void> {
    const others = on.filter(({ id, isLeaving }) => id !== this.replicas.self.id && !isLeaving);
    const isHere = on.some(({ id }) => id === this.replicas.self.id);
    await Promise.all([isHere && this.here(goal), this.elsewhere.askEach(others, goal)]);
  }

  private here(goal: Goal): Promise<void> {
    return goal.state === 'ready' ? this.untilReady(goal) : this.untilStopped(goal);
  }

  /** One that sleeps with its lists known counts as ready. */
  private async untilReady({ serverId, instanceId, timeoutMs, done }: Goal): Promise<void> {
    const awaited = () => this.instancesOf(serverId, instanceId).filter(({ state }) => state !== 'disabled');
    const isRead = (): boolean => ALL_KINDS.every((kind) => this.catalog.unreadSince(serverId, kind) === undefined);
    const isOver = (): boolean =>
      awaited().some(({ state }) => isFailing(state)) || (!awaited().some(isOnItsWay) && isRead());
    const isInTime = await this.waiters.until(isOver, timeoutMs, new CancelSignal());

    const where = this.replicas.isAlone ? '' : ` on the replica "${this.replicas.self.name}"`;
    const refuse = (why: string): HubError => new HubError('server_not_ready', `${done}${where} ${why}`);
    const failure = awaited().find(({ state }) => isFailing(state))?.lastFailure;
    if (failure)
      throw refuse(`it has failed: ${failure.reason} ${failure.remedy}${failure.output && `\n${failure.output}`}`);
    if (!isInTime) throw refuse(`it was not ready within ${timeoutMs} ms. It goes on starting.`);
    if (awaited().length === 0) throw refuse('it is disabled.');
    if (awaited().some(({ state }) => state === 'stopped')) throw refuse('it has been stopped.');
  }

  private async untilStopped({ serverId, instanceId, timeoutMs }: Goal): Promise<void> {
    const isOver = (): boolean => !this.instancesOf(serverId, instanceId).some(({ state }) => state === 'stopping');
    if (await this.waiters.until(isOver, timeoutMs, new CancelSignal())) return;
    throw new HubError(
      'server_not_ready',
      `The server was still finishing its calls after ${timeoutMs} ms. Wait, or add ?force=true.`,
    );
  }

  private instancesOf(serverId: string, instanceId: string | undefined): InstanceReport[] {
    return this.reports.instancesOf(serverId).filter(({ id }) => (instanceId ?? id) === id);
  }
}
