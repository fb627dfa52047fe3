import { isManaged, type Server } from '@toolway/servers';
import { LRUCache } from 'lru-cache';
import { leaseOf, type Demand, type Lease, type Shortfall } from './demand.ts';
import type { Instance } from './instance.ts';
import { hasCopies, type Isolation } from './isolation.ts';
import { bestOf } from './states.ts';
import { CHOOSERS } from './strategies.ts';

const MAX_ROTATIONS = 256;

const callsOf = ({ run }: Instance): number => run?.leases ?? 0;

/** Chooses the instance of one server that is to take a call. */
export class Chooser {
  /** A turn for each set of candidates, or calls with other tags in between would starve some of them. */
  private turns: LRUCache<string, number> | undefined;

  constructor(private readonly isolation: Isolation) {}

  lease(server: Server, enabled: readonly Instance[], demand: Demand): Lease | Shortfall {
    const { accepts } = demand;
    const candidates = accepts ? enabled.filter(({ plan }) => accepts(plan)) : enabled;
    if (candidates.length === 0) return accepts ? 'unmatched' : 'disabled';
    // Those that are down count too, or the death of `prod` would send untagged calls to `dev`.
    if (candidates.length > 1 && server.instanceSelectionStrategy === 'tag-match-unique') return 'ambiguous';
    const chosen = hasCopies(server) ? this.isolated(server, candidates, demand) : this.shared(server, candidates);
    return typeof chosen === 'string' ? chosen : leaseOf(chosen);
  }

  private shared(server: Server, candidates: readonly Instance[]): Instance | Shortfall {
    if (candidates.length === 1) return candidates[0] ?? 'disabled';
    const ready = candidates.filter(({ state }) => state === 'ready');
    const answering = ready.filter(({ isSilent }) => !isSilent);
    const chosen = this.pick(server, answering.length > 0 ? answering : ready, callsOf);
    const next = candidates.find(({ isComing }) => isComing) ?? candidates.find(({ isAsleep }) => isAsleep);
    // One that sleeps is woken, for the calls to come, once all that are awake are busy.
    if (chosen && next?.isAsleep && ready.every((instance) => callsOf(instance) > 0)) next.use();
    return chosen ?? next ?? bestOf(candidates.map(({ state }) => state));
  }

  private isolated(server: Server, candidates: readonly Instance[], demand: Demand): Instance | Shortfall {
    const own = this.isolation.find(demand, candidates);
    if (own) return own;
    const mustRun = isManaged(server.connection);
    const sound = candidates.filter(({ ready, isAsleep, isComing }) => ready ?? (!mustRun && (isAsleep || isComing)));
    const original = this.pick(server, sound, (instance) => this.isolation.copiesOf(instance).length);
    // With none, the call waits for a managed process to come up, or is told why nothing runs.
    return original ? this.isolation.create(original, demand) : this.shared(server, candidates);
  }

  private pick(server: Server, among: readonly Instance[], loadOf: (one: Instance) => number): Instance | undefined {
    if (among.length <= 1) return among[0];
    this.turns ??= new LRUCache({ max: MAX_ROTATIONS });
    const key = among.map(({ plan }) => plan.id).join('\n');
    const turn = this.turns.get(key) ?? 0;
    this.turns.set(key, turn + 1);
    return CHOOSERS[server.instanceSelectionStrategy](among, turn, loadOf);
  }
}
