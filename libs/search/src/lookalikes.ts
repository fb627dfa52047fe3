import { mapInSlices } from '@toolway/environment';
import { best } from './lexical/rank.ts';
import type { ToolDocument } from './tool-document.ts';
import type { ToolIndex } from './tool-index.ts';

/** Of a tool's own score for its own words. */
const TOO_CLOSE = 0.97;
const MAX_RIVALS = 50;

const wordsOf = ({ name, definition: { description } }: ToolDocument): string =>
  `${name} ${typeof description === 'string' ? description : ''}`;

/** By their places in the index, the sets of tools of which each scores as well as the others for the others' own words. */
export async function lookalikesIn(index: ToolIndex, documents: readonly ToolDocument[]): Promise<number[][]> {
  const rivals = await mapInSlices(documents, (document, own) => {
    const scores = index.score(wordsOf(document));
    return best(scores, MAX_RIVALS).filter(
      (other) => other !== own && (scores[other] ?? 0) >= TOO_CLOSE * (scores[own] ?? 0),
    );
  });
  const seen = new Set<number>();
  return rivals.flatMap((_, first) => {
    if (seen.has(first)) return [];
    const set = new Set([first]);
    for (const one of set) {
      seen.add(one);
      for (const other of rivals[one] ?? []) if (rivals[other]?.includes(one)) set.add(other);
    }
    return set.size > 1 ? [[...set]] : [];
  });
}
