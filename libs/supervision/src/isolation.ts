import { isManaged, type Server } from '@toolway/servers';
import type { Demand } from './demand.ts';
import type { Instance } from './instance.ts';
import { isolatedPlan } from './plan.ts';

interface Origin {
  readonly original: Instance;
  readonly hasSession: boolean;
}

/** The copies of one server's instances that clients have to themselves. A copy counts until its process has ended. */
export class Isolation {
  private readonly origins = new Map<Instance, Origin>();

  get copies(): Instance[] {
    return [...this.origins.keys()];
  }

  copiesOf(original: Instance): Instance[] {
    return this.copies.filter((copy) => this.origins.get(copy)?.original === original);
  }

  /** Over HTTP, an instance and its copies all reach one process. These are the others. */
  neighboursOf(instance: Instance): Instance[] {
    const original = this.origins.get(instance)?.original ?? instance;
    return [original, ...this.copiesOf(original)].filter(
      (one) => one !== instance && one.run?.plan.connection.type !== 'stdio',
    );
  }

  /** The copy that a client has of one of these. */
  find(client: string, originals: readonly Instance[]): Instance | undefined {
    for (const [copy, { original }] of this.origins) {
      if (copy.client === client && !copy.isRetired && originals.includes(original)) return copy;
    }
    return undefined;
  }

  create(original: Instance, { client, hasSession }: Demand): Instance | 'coming' | 'full' {
    const { server } = original.plan;
    const isFull = (): boolean => this.origins.size >= server.maxIsolated;
    if (isFull() && !this.makeRoom(server)) return 'full';
    if (isFull()) return 'coming';
    const copy = original.copyFor(client, isolatedPlan(original.plan, hasSession));
    this.origins.set(copy, { original, hasSession });
    return copy;
  }

  /** Retires the copies that their originals have left behind. Each client's next call makes it a new one. */
  follow(): void {
    for (const [copy, { original, hasSession }] of this.origins) {
      const { launch, enabled, server } = original.plan;
      const isKept = enabled && !original.isRetired && launch === copy.plan.launch && server.isolation === 'session';
      if (isKept) copy.define(isolatedPlan(original.plan, hasSession));
      else copy.retire();
    }
  }

  release(client: string): void {
    for (const copy of this.origins.keys()) if (copy.client === client) copy.retire();
  }

  /** Forgets a copy that has ended. Connections to a managed process end with it, so their next calls wait for its successor. */
  noteChange(instance: Instance): void {
    const { state, plan, readyAt } = instance;
    if (state === 'idle' || state === 'stopped') this.origins.delete(instance);
    if (isManaged(plan.connection) && readyAt === undefined) for (const copy of this.copiesOf(instance)) copy.retire();
  }

  /** Most clients never end their sessions, so a copy that has long been idle gives up its place. */
  private makeRoom({ idleTimeoutMs }: Server): boolean {
    const { copies } = this;
    if (copies.some(({ isRetired, isAsleep }) => isRetired || isAsleep)) return true;
    const [idlest] = copies
      .filter(({ run, isComing }) => !run?.isBusy && !isComing)
      .sort((a, b) => a.usedAt - b.usedAt);
    if (!idlest || performance.now() - idlest.usedAt < idleTimeoutMs) return false;
    idlest.retire();
    return true;
  }
}
