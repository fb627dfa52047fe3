import type { Upstream } from '@toolway/upstreams';
import type { Instance } from './instance.ts';
import type { Plan } from './plan.ts';
import type { Run } from './run.ts';
import type { State } from './states.ts';

/** What a call asks of the instance that is to take it. */
export interface Demand {
  /** Without it, any will do. */
  readonly accepts: ((instance: Pick<Plan, 'id' | 'tags'>) => boolean) | undefined;
  /** Whose copy to use of an isolated server. */
  readonly client: string;
  /** Whose credential to use at a server that is per user. */
  readonly userId?: string | undefined;
  /** The client is a session, whose end will be told. */
  readonly hasSession: boolean;
}

/**
 * Why a call has no instance. `coming`: it should wait. `unmatched`: none has its tags. `ambiguous`: several have, and
 * one must. `full`: other clients have all the isolated copies. `unconnected`: the user has no credential for it. Otherwise, the state of those that could have taken it.
 */
export type Shortfall = 'coming' | 'unmatched' | 'ambiguous' | 'full' | 'unconnected' | State;

/** Keeps a run from being ended under a call. */
export class Lease {
  constructor(
    private readonly instance: Instance,
    private readonly run: Run,
    readonly upstream: Upstream,
  ) {
    run.leases++;
  }

  get instanceId(): string {
    return this.instance.plan.id;
  }

  release(): void {
    this.run.leases--;
    this.instance.usedAt = performance.now();
  }
}

/** Wakes the instance if it sleeps. */
export function leaseOf(instance: Instance): Lease | Shortfall {
  const { ready, run } = instance;
  if (ready && run) return new Lease(instance, run, ready);
  instance.use();
  return instance.isComing ? 'coming' : instance.state;
}
