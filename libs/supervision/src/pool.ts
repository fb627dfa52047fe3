import type { Credentials } from '@toolway/oauth';
import type { Notification } from '@toolway/protocol';
import type { Server } from '@toolway/servers';
import type { Upstream } from '@toolway/upstreams';
import { Chooser } from './chooser.ts';
import type { Demand, Lease, Shortfall } from './demand.ts';
import { Instance, type InstanceOwner } from './instance.ts';
import { Isolation } from './isolation.ts';
import { plansOf, withCredential, type Plan } from './plan.ts';
import type { Run } from './run.ts';
import type { Runner } from './runner.ts';
import { bestOf, type State } from './states.ts';

export interface PoolOwner extends Omit<InstanceOwner, 'isHeld' | 'neighboursOf'> {
  onLead(instance: Instance): void;
}

/** The instances of one server. */
export class Pool implements InstanceOwner {
  instances: readonly Instance[] = [];
  /** Rises with each change that a waiting call may care about. */
  version = 0;
  readonly isolation: Isolation;
  private enabled: readonly Instance[] = [];
  private readonly chooser: Chooser;
  private readonly holders = new Set<object>();
  private announced: Upstream | undefined;
  private isInFlux = false;

  constructor(
    public server: Server,
    private readonly runner: Runner,
    private readonly owner: PoolOwner,
    private readonly credentials: Credentials,
  ) {
    this.isolation = new Isolation(credentials);
    this.chooser = new Chooser(this.isolation);
  }

  get state(): State {
    return bestOf(this.instances.map(({ state }) => state));
  }

  /** The instance that speaks for the server: its lists are the server's. */
  get lead(): Instance | undefined {
    return this.instances.find(({ state }) => state === 'ready');
  }

  define(server: Server): void {
    this.server = server;
    const shared = server.perUser ? undefined : this.credentials.find(server, null);
    const plans = plansOf(server).map((plan) => withCredential(plan, shared));
    const unused = new Set(this.instances);
    const matched = new Map<Plan, Instance>();
    // One that runs as a plan asks is kept, under whatever id: those that come from places in a list shift.
    for (const fields of [['id', 'launch'], ['launch'], ['id']] as const) {
      for (const plan of plans.filter((one) => !matched.has(one))) {
        const found = [...unused].find((instance) => fields.every((field) => instance.plan[field] === plan[field]));
        if (found && unused.delete(found)) matched.set(plan, found);
      }
    }
    const pairs = plans.map((plan) => [matched.get(plan) ?? new Instance(plan, this.runner, this), plan] as const);
    this.instances = pairs.map(([instance]) => instance);
    this.enabled = pairs.flatMap(([instance, plan]) => (plan.enabled ? instance : []));

    this.isInFlux = true;
    for (const instance of unused) instance.retire();
    for (const [instance, plan] of pairs) instance.define(plan);
    this.isolation.follow();
    this.isInFlux = false;
    this.settle();
  }

  retire(): void {
    this.isInFlux = true;
    this.holders.clear();
    for (const instance of [...this.instances, ...this.isolation.copies]) instance.retire();
  }

  lease(demand: Demand): Lease | Shortfall {
    return this.chooser.lease(this.server, this.enabled, demand);
  }

  /** While it has a holder, one instance of a server that runs on demand is kept awake. */
  setHeld(holder: object, isHeld: boolean): void {
    if (isHeld) this.holders.add(holder);
    else this.holders.delete(holder);
    this.wakeIfHeld();
  }

  isHeld(instance: Instance): boolean {
    if (instance.client !== undefined)
      return this.server.perUser !== undefined && instance.ready?.hasSubscriptions === true;
    if (instance.plan.connection.type !== 'stdio' && this.isolation.copiesOf(instance).length > 0) return true;
    return this.holders.size > 0 && (this.lead ?? instance) === instance;
  }

  neighboursOf(instance: Instance): Run[] {
    return this.isolation.neighboursOf(instance).flatMap(({ run }) => run ?? []);
  }

  onChange(instance: Instance, from: State): void {
    this.isolation.noteChange(instance);
    this.settle();
    this.owner.onChange(instance, from);
  }

  onNotification(instance: Instance, notification: Notification): void {
    // A list differs only by user, so what one client's copy says of its own is no news for the others.
    if (instance.client !== undefined && !this.server.perUser && notification.method.endsWith('/list_changed')) return;
    this.owner.onNotification(instance, notification);
  }

  onOutput(instance: Instance, line: string): void {
    this.owner.onOutput(instance, line);
  }

  private settle(): void {
    this.version++;
    if (this.isInFlux) return;
    const { lead } = this;
    const isNew = lead?.ready !== this.announced;
    this.announced = lead?.ready;
    if (lead && isNew) this.owner.onLead(lead);
    if (this.holders.size > 0) queueMicrotask(() => this.wakeIfHeld());
  }

  private wakeIfHeld(): void {
    if (this.holders.size === 0 || this.instances.some(({ ready, isComing }) => ready ?? isComing)) return;
    this.instances.find(({ isAsleep }) => isAsleep)?.wake();
  }
}
