import { UNNAMED, type LexicalMatch } from './lexical/lexical-index.ts';

/** What BM25F adds to the cosine, for each word that only one tool has. */
const LEXICAL_WEIGHT = 0.22;
/** A tool with this share of the query's words fits, whatever the model thinks. */
const CONVINCING_SHARE = 0.15;

/**
 * One score per tool, from 0 to 1, and all 0 when no tool fits. BM25F is not scaled to its best hit, so a query that
 * shares little with any tool, as one in another language does, is left to the cosine.
 */
export function fuse({ scores, attainable }: LexicalMatch, cosines: Float32Array): Float32Array {
  const chance = chanceCosine(cosines.length);
  if (!cosines.some((cosine) => cosine >= chance) && !scores.some((share) => share >= CONVINCING_SHARE)) {
    return new Float32Array(scores.length);
  }
  const weight = LEXICAL_WEIGHT * attainable;
  return scores.map((share, tool) => {
    if (share > UNNAMED) return share;
    const evidence = Math.max(cosines[tool] ?? 0, 0) + weight * share;
    return (UNNAMED * evidence) / Math.sqrt(1 + evidence * evidence);
  });
}

/** The more tools there are, the nearer one of them lies to a request that none of them serves. */
function chanceCosine(tools: number): number {
  return Math.min(Math.max(0.046 * Math.log(tools), 0.2), 0.37);
}
