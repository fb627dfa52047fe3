import { embeddedText } from '../../libs/search/src/dense/embedded-text.ts';
import { REFERENCE_TEXTS } from '../../libs/search/src/dense/reference-texts.ts';
import { best } from '../../libs/search/src/lexical/rank.ts';
import type { ToolDocument } from '../../libs/search/src/tool-document.ts';
import { ToolIndex } from '../../libs/search/src/tool-index.ts';
import { bareScan } from './bare-scan.ts';
import { QUERIES } from './made-up-tools.ts';
import { median } from './median.ts';

const DIMENSIONS = 384;
const ROUNDS = 8;

function randomVector(): Float32Array {
  const vector = new Float32Array(DIMENSIONS).map(() => Math.random() - 0.5);
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

function timed(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The median times of finding the best ten tools and of a bare scan, taken in turns. */
export function measureRanking(documents: readonly ToolDocument[]): { rankMs: number; scanMs: number } {
  const texts = documents.map(embeddedText);
  const byText = new Map([...REFERENCE_TEXTS, ...texts].map((text) => [text, randomVector()]));
  const vectors = texts.flatMap((text) => byText.get(text) ?? []);
  const index = new ToolIndex(documents);

  const turns = Array.from({ length: ROUNDS }, () => QUERIES)
    .flat()
    .map((query, turn) => {
      // A tool's own vector, so that something fits and the scores are fused.
      const vector = vectors[turn] ?? randomVector();
      return {
        rank: timed(() => best(index.score(query, index.denseIn(byText)?.score(vector)), 10)),
        scan: timed(() => bareScan(vectors, vector)),
      };
    });
  return { rankMs: median(turns.map(({ rank }) => rank)), scanMs: median(turns.map(({ scan }) => scan)) };
}
