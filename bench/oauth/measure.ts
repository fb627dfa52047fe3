import { hash } from 'node:crypto';
import type { Hub } from '../relay/gateways.ts';
import { costPer, drive, spentBy, type Cost } from '../relay/measures.ts';

/** Short, so that a change in the machine's speed meets every set alike. */
const SLICE_CALLS = 2000;
const SLICES = 240;
const WARM_UP_SLICES = 15;

/** The same in every run. No set then always meets the same chore of the hub, or always follows the same set. */
function shuffled<Item>(items: Item[], seed: number): Item[] {
  const rankOf = (item: Item): string => hash('sha256', `${seed} ${items.indexOf(item)}`);
  return items.toSorted((a, b) => (rankOf(a) < rankOf(b) ? -1 : 1));
}

/**
 * The CPU per call of one hub with each set of credentials, by slice. Two processes differ by several percent for no
 * cause of their own, which would hide as small a difference.
 */
export async function cpuByCredentials(hub: Hub, sets: string[][]): Promise<Map<string[], Cost[]>> {
  const costs = new Map(sets.map((set) => [set, [] as Cost[]]));
  let before = await spentBy(hub);
  for (let slice = -WARM_UP_SLICES; slice < SLICES; slice++) {
    for (const set of shuffled(sets, slice)) {
      await drive(hub, set, SLICE_CALLS);
      const after = await spentBy(hub);
      if (slice >= 0) costs.get(set)?.push(costPer(SLICE_CALLS, before, after));
      before = after;
    }
  }
  return costs;
}
