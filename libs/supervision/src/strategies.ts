import type { Strategy } from '@toolway/servers';

/** Chooses among instances that can all take a call. `turn` rises by one with each choice among these. */
type Choose = <Candidate>(
  candidates: readonly Candidate[],
  turn: number,
  loadOf: (candidate: Candidate) => number,
) => Candidate | undefined;

const roundRobin: Choose = (candidates, turn) => candidates[turn % candidates.length];

export const CHOOSERS: Record<Strategy, Choose> = {
  'least-busy': (candidates, turn, loadOf) => {
    const least = Math.min(...candidates.map(loadOf));
    return roundRobin(
      candidates.filter((candidate) => loadOf(candidate) === least),
      turn,
      loadOf,
    );
  },
  'round-robin': roundRobin,
  random: (candidates) => candidates[Math.floor(Math.random() * candidates.length)],
  // The pool has seen to it that there is only one.
  'tag-match-unique': ([only]) => only,
};
