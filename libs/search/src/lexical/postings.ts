import type { Analysis } from './analyse.ts';
import { FIELDS } from './fields.ts';

/** BM25's usual constants: how soon repeats of a term stop counting, and how much a long field dilutes one. */
const K1 = 1.2;
const B = 0.75;

/** For each term, the tools that have it and how strongly, by BM25F (Robertson and Zaragoza). */
export class Postings {
  private readonly termIds = new Map<string, number>();
  /** The postings of term `id` lie from `starts[id]` up to `starts[id + 1]` in the two arrays below. */
  private readonly starts: Uint32Array;
  private readonly tools: Uint32Array;
  private readonly strengths: Float32Array;

  constructor(analyses: readonly Analysis[]) {
    const ids = this.numberTerms(analyses);
    this.starts = startsOf(ids, this.termIds.size);
    this.tools = new Uint32Array(ids.length);
    this.strengths = new Float32Array(ids.length);

    const averages = averageLengths(analyses);
    const free = this.starts.slice();
    let position = 0;
    analyses.forEach(({ terms, counts, lengths }, tool) => {
      const weights = FIELDS.map(
        ({ weight }, field) => weight / (1 - B + (B * (lengths[field] ?? 0)) / (averages[field] ?? 1)),
      );
      for (let row = 0; row < terms.length; row++) {
        let frequency = 0;
        for (let field = 0; field < weights.length; field++) {
          frequency += (weights[field] ?? 0) * (counts[row * weights.length + field] ?? 0);
        }
        const id = ids[position++] ?? 0;
        const slot = free[id] ?? 0;
        free[id] = slot + 1;
        this.tools[slot] = tool;
        this.strengths[slot] = frequency / (K1 + frequency);
      }
    });
  }

  /** The tools that have a term, and its strength in each, between 0 and 1. */
  of(term: string): { tools: Uint32Array; strengths: Float32Array } {
    const id = this.termIds.get(term);
    const [start, end] = id === undefined ? [0, 0] : [this.starts[id], this.starts[id + 1]];
    return { tools: this.tools.subarray(start, end), strengths: this.strengths.subarray(start, end) };
  }

  /** Gives each distinct term an id, and returns the ids of every tool's terms, end to end. */
  private numberTerms(analyses: readonly Analysis[]): Uint32Array {
    const ids = new Uint32Array(analyses.reduce((total, { terms }) => total + terms.length, 0));
    let position = 0;
    for (const { terms } of analyses) {
      for (const term of terms) {
        let id = this.termIds.get(term);
        if (id === undefined) this.termIds.set(term, (id = this.termIds.size));
        ids[position++] = id;
      }
    }
    return ids;
  }
}

function startsOf(ids: Uint32Array, termCount: number): Uint32Array {
  const starts = new Uint32Array(termCount + 1);
  for (const id of ids) starts[id + 1] = (starts[id + 1] ?? 0) + 1;
  for (let id = 1; id <= termCount; id++) starts[id] = (starts[id] ?? 0) + (starts[id - 1] ?? 0);
  return starts;
}

/** Only tools that have a field count, or one that few fill in would always seem long. */
function averageLengths(analyses: readonly Analysis[]): number[] {
  return FIELDS.map((_, field) => {
    let total = 0;
    let filled = 0;
    for (const { lengths } of analyses) {
      total += lengths[field] ?? 0;
      if (lengths[field]) filled++;
    }
    return filled ? total / filled : 1;
  });
}
