/** The indexes of the highest positive scores, best first. Of equal scores, the earlier comes first. */
export function best(scores: Float32Array, limit: number): number[] {
  if (limit < 1) return [];
  const scoreOf = (index: number | undefined) => (index === undefined ? 0 : (scores[index] ?? 0));
  const top = (indexes: number[]) => indexes.sort((a, b) => scoreOf(b) - scoreOf(a) || a - b).slice(0, limit);

  // Sorting only when the candidates have doubled keeps the work to O(n log limit) in any order of scores.
  let candidates: number[] = [];
  let floor = 0;
  for (let index = 0; index < scores.length; index++) {
    if (scoreOf(index) > floor && candidates.push(index) >= 2 * limit) {
      candidates = top(candidates);
      floor = scoreOf(candidates.at(-1));
    }
  }
  return top(candidates);
}
