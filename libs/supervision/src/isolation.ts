import type { Credentials } from '@toolway/oauth';
import { isManaged, type Server } from '@toolway/servers';
import type { Demand } from './demand.ts';
import type { Instance } from './instance.ts';
import { isolatedPlan, withCredential, type Plan } from './plan.ts';

/** For the users of a remote server, in place of `maxIsolated`: a connection costs far less than a process. */
const MAX_USER_CONNECTIONS = 5000;

/** Or two users who wait for one place would take it from each other before either had used it. */
const MIN_TENURE_MS = 1000;

interface Origin extends Pick<Demand, 'hasSession' | 'userId'> {
  readonly original: Instance;
  readonly isolation: Server['isolation'];
}

export const hasCopies = ({ isolation, perUser }: Server): boolean => isolation === 'session' || perUser !== undefined;

export const maxCopiesOf = ({ isolation, connection, maxIsolated }: Server): number =>
  isolation === 'shared' && connection.type !== 'stdio' ? MAX_USER_CONNECTIONS : maxIsolated;

/** The copies of one server's instances that clients or users have to themselves. A copy counts until its process has ended. */
export class Isolation {
  private readonly origins = new Map<Instance, Origin>();
  private readonly byClient = new Map<string | undefined, Instance[]>();

  constructor(private readonly credentials: Credentials) {}

  get copies(): Instance[] {
    return [...this.origins.keys()];
  }

  copiesOf(original: Instance): Instance[] {
    return this.copies.filter((copy) => this.origins.get(copy)?.original === original);
  }

  copiesFor(client: string | undefined): readonly Instance[] {
    return this.byClient.get(client) ?? [];
  }

  /** Over HTTP, an instance and its copies all reach one process. These are the others, unless they may be thousands. */
  neighboursOf(instance: Instance): Instance[] {
    if (instance.plan.server.perUser) return [];
    const original = this.origins.get(instance)?.original ?? instance;
    return [original, ...this.copiesOf(original)].filter(
      (one) => one !== instance && one.run?.plan.connection.type !== 'stdio',
    );
  }

  /** The copy that a client has of one of these. A key may have been given to another user since. */
  find({ client, userId }: Demand, originals: readonly Instance[]): Instance | undefined {
    return this.copiesFor(client).find((copy) => {
      const origin = this.origins.get(copy);
      return origin && origin.userId === userId && !copy.isRetired && originals.includes(origin.original);
    });
  }

  create(original: Instance, { client, hasSession, userId }: Demand): Instance | 'coming' | 'full' | 'unconnected' {
    const { server } = original.plan;
    const origin = { original, hasSession, userId, isolation: server.isolation };
    const plan = this.planOf(origin);
    if (!plan) return 'unconnected';
    const isFull = (): boolean => this.origins.size >= maxCopiesOf(server);
    if (isFull() && !this.makeRoom(server)) return 'full';
    if (isFull()) return 'coming';
    const copy = original.copyFor(client, plan);
    this.origins.set(copy, origin);
    this.byClient.set(client, [...this.copiesFor(client), copy]);
    return copy;
  }

  /** Retires the copies that their originals or credentials have left behind. Each client's next call makes it a new one. */
  follow(): void {
    for (const [copy, origin] of this.origins) {
      const plan = this.planOf(origin);
      const isKept =
        plan?.enabled &&
        !origin.original.isRetired &&
        plan.launch === copy.plan.launch &&
        plan.server.isolation === origin.isolation;
      if (isKept) copy.define(plan);
      else copy.retire();
    }
  }

  release(client: string): void {
    for (const copy of this.copiesFor(client)) copy.retire();
  }

  /** Forgets a copy that has ended. Connections to a managed process end with it, so their next calls wait for its successor. */
  noteChange(instance: Instance): void {
    const { state, plan, readyAt, client } = instance;
    if ((state === 'idle' || state === 'stopped') && this.origins.delete(instance)) {
      const others = this.copiesFor(client).filter((copy) => copy !== instance);
      if (others.length > 0) this.byClient.set(client, others);
      else this.byClient.delete(client);
    }
    if (isManaged(plan.connection) && readyAt === undefined) for (const copy of this.copiesOf(instance)) copy.retire();
  }

  /** Nothing if it needs a user's credential, and there is none. */
  private planOf({ original: { plan }, hasSession, userId }: Origin): Plan | undefined {
    if (!plan.server.perUser) return isolatedPlan(plan, hasSession);
    const credential = userId === undefined ? undefined : this.credentials.complete(plan.server, userId);
    return credential && withCredential(isolatedPlan(plan, hasSession), credential);
  }

  /**
   * Most clients never end their sessions, so a copy that has long been idle gives up its place. A user's copy holds
   * no session's state, and gives it up soon after its last call.
   */
  private makeRoom({ isolation, idleTimeoutMs }: Server): boolean {
    const { copies } = this;
    if (copies.some(({ isRetired, isAsleep }) => isRetired || isAsleep)) return true;
    const [idlest] = copies
      .filter(
        ({ run, isComing, ready }) =>
          !run?.isBusy && !isComing && (isolation === 'session' || !ready?.hasSubscriptions),
      )
      .sort((a, b) => a.usedAt - b.usedAt);
    if (!idlest || performance.now() - idlest.usedAt < (isolation === 'session' ? idleTimeoutMs : MIN_TENURE_MS))
      return false;
    idlest.retire();
    return true;
  }
}
