import { UNNAMED, type LexicalMatch } from './lexical/lexical-index.ts';
import { best } from './lexical/rank.ts';

/** What BM25F adds to the cosine, for each word that only one tool has. */
const LEXICAL_WEIGHT = 0.3;
/** What it adds besides for a query of one word, often a term that the model does not know. It fades with more words. */
const KEYWORD_WEIGHT = 0.7;
/** What a pair of words adds for standing together, as in the query. It only settles close calls among the best. */
const PHRASE_WEIGHT = 0.03;
const READ_FOR_PHRASES = 20;
/** A tool with this share of the query's words fits, whatever the model thinks. */
const CONVINCING_SHARE = 0.15;

/**
 * One score per tool, from 0 to 1, and all 0 when no tool fits. BM25F is not scaled to its best hit, so a query that
 * shares little with any tool, as one in another language does, is left to the cosine.
 */
export function fuse({ scores, attainable, phrasesIn }: LexicalMatch, cosines: Float32Array): Float32Array {
  const chance = chanceCosine(cosines.length);
  if (!cosines.some((cosine) => cosine >= chance) && !scores.some((share) => share >= CONVINCING_SHARE)) {
    return new Float32Array(scores.length);
  }
  const keywordWeight = KEYWORD_WEIGHT / Math.max(attainable, 1) ** 2;
  const evidence = scores.map(
    (share, tool) =>
      Math.max(cosines[tool] ?? 0, 0) + LEXICAL_WEIGHT * lessChance(share * attainable) + keywordWeight * share,
  );
  for (const tool of best(evidence, READ_FOR_PHRASES)) {
    evidence[tool] = (evidence[tool] ?? 0) + PHRASE_WEIGHT * phrasesIn(tool);
  }
  return scores.map((share, tool) => (share > UNNAMED ? share : belowNamed(evidence[tool] ?? 0)));
}

const belowNamed = (evidence: number): number => (UNNAMED * evidence) / Math.sqrt(1 + evidence * evidence);

/** One word in common is often chance, so it counts half. Many together count almost in full. */
const lessChance = (words: number): number => (words * words) / (words + 1);

/** The more tools there are, the nearer one of them lies to a request that none of them serves. */
function chanceCosine(tools: number): number {
  return Math.min(Math.max(0.03 + 0.042 * Math.log(tools), 0.12), 0.37);
}
