import { MAX_QUERY_LENGTH } from '../query.ts';
import { forEachTerm, isUnspaced } from './terms.ts';

/** A query's distinct pairs of neighbouring terms, spelled as in a tool's wording. Chinese terms are pairs already. */
export function phrasesOf(query: string): string[] {
  const phrases = new Set<string>();
  let previous: string | undefined;
  forEachTerm(query, MAX_QUERY_LENGTH, (term) => {
    if (isUnspaced(term)) return;
    if (previous) phrases.add(` ${previous} ${term} `);
    previous = term;
  });
  return [...phrases];
}
