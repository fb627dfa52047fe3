import { Injectable } from '@nestjs/common';
import type { Instance } from './instance.ts';
import { Supervisor } from './supervisor.ts';

export interface Order {
  readonly serverId: string;
  /** Without it, all of the server's. */
  readonly instanceId?: string | undefined;
  /** Calls in flight are failed instead of waited for. */
  readonly force?: boolean | undefined;
}

/** Starts and stops instances on this replica. It changes no definition, so a restart of the hub undoes it. */
@Injectable()
export class ControlsService {
  constructor(private readonly supervisor: Supervisor) {}

  start(order: Order): void {
    for (const instance of this.instancesIn(order)) instance.start();
  }

  stop(order: Order): void {
    this.endCopies(order);
    for (const instance of this.instancesIn(order)) instance.stop(order.force);
  }

  restart(order: Order): void {
    this.endCopies(order);
    for (const instance of this.instancesIn(order)) instance.restart(order.force);
  }

  private endCopies(order: Order): void {
    const pool = this.supervisor.poolOf(order.serverId);
    for (const copy of this.instancesIn(order).flatMap((instance) => pool?.isolation.copiesOf(instance) ?? [])) {
      copy.retire();
      copy.stop(order.force);
    }
  }

  private instancesIn({ serverId, instanceId }: Order): Instance[] {
    const instances = this.supervisor.poolOf(serverId)?.instances ?? [];
    return instances.filter(({ plan }) => instanceId === undefined || plan.id === instanceId);
  }
}
