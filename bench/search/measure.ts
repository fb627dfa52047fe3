import { best } from '../../libs/search/src/lexical/rank.ts';
import type { ToolDocument } from '../../libs/search/src/tool-document.ts';
import type { Query } from './data-sets.ts';
import type { Scorer } from './rankers.ts';

/** Each is from 0 to 1. */
export interface Quality {
  readonly hitAt1: number;
  readonly hitAt5: number;
  /** Mean reciprocal rank, over the whole ranking. */
  readonly mrr: number;
  /** The share of queries that found nothing. */
  readonly empty: number;
}

/** Judges a ranker by where it puts the first relevant tool of each query. */
export async function measure(
  score: Scorer,
  documents: readonly ToolDocument[],
  queries: readonly Query[],
): Promise<Quality> {
  const ranks: number[] = [];
  let empty = 0;
  for (const { query, relevant } of queries) {
    const found = best(await score(query), documents.length);
    if (found.length === 0) empty++;
    const position = found.findIndex((index) =>
      relevant.some(({ server, tool }) => documents[index]?.serverName === server && documents[index].name === tool),
    );
    ranks.push(position < 0 ? Infinity : position + 1);
  }
  const hitAt = (depth: number) => ranks.filter((rank) => rank <= depth).length / ranks.length;
  return {
    hitAt1: hitAt(1),
    hitAt5: hitAt(5),
    mrr: ranks.reduce((sum, rank) => sum + 1 / rank, 0) / ranks.length,
    empty: empty / ranks.length,
  };
}
