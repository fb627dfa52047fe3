import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { ALL_KINDS, CatalogService } from '@toolway/catalog';
import { CancelSignal, Waiters } from '@toolway/protocol';
import { isFailing, ReportsService, Supervisor, type InstanceReport } from '@toolway/supervision';

const isOnItsWay = ({ state }: InstanceReport): boolean => ['starting', 'stopping', 'unhealthy'].includes(state);

/** Lets a request wait for a server, so that a script need not poll. */
@Injectable()
export class Readiness {
  private readonly waiters = new Waiters();

  constructor(
    private readonly reports: ReportsService,
    private readonly catalog: CatalogService,
    supervisor: Supervisor,
  ) {
    supervisor.events.on('status', () => this.waiters.wake());
    catalog.events.on('read', () => this.waiters.wake());
  }

  /** One that sleeps with its lists known counts as ready. `done` begins the message if it does not become so. */
  async untilReady(serverId: string, instanceId: string | undefined, timeoutMs: number, done: string): Promise<void> {
    const awaited = () => this.instancesOf(serverId, instanceId).filter(({ state }) => state !== 'disabled');
    const isRead = (): boolean => ALL_KINDS.every((kind) => this.catalog.unreadSince(serverId, kind) === undefined);
    const isOver = (): boolean =>
      awaited().some(({ state }) => isFailing(state)) || (!awaited().some(isOnItsWay) && isRead());
    const isInTime = await this.waiters.until(isOver, timeoutMs, new CancelSignal());

    const refuse = (why: string): HubError => new HubError('server_not_ready', `${done} ${why}`);
    const failure = awaited().find(({ state }) => isFailing(state))?.lastFailure;
    if (failure)
      throw refuse(`it has failed: ${failure.reason} ${failure.remedy}${failure.output && `\n${failure.output}`}`);
    if (!isInTime) throw refuse(`it was not ready within ${timeoutMs} ms. It goes on starting.`);
    if (awaited().length === 0) throw refuse('it is disabled.');
    if (awaited().some(({ state }) => state === 'stopped')) throw refuse('it has been stopped.');
  }

  async untilStopped(serverId: string, instanceId: string | undefined, timeoutMs: number): Promise<void> {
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
