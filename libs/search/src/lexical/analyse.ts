import type { ToolDocument } from '../tool-document.ts';
import { FIELDS, fieldTexts } from './fields.ts';
import { nameKey } from './name-key.ts';
import { forEachTerm, isUnspaced } from './terms.ts';

/** What can be worked out from a tool alone, and so is shared by every view that has it. */
export interface Analysis {
  /** The tool's distinct terms. */
  readonly terms: readonly string[];
  /** How often each term is in each field: a row per term, a column per field. */
  readonly counts: Uint8ClampedArray;
  /** The number of terms in each field. */
  readonly lengths: readonly number[];
  /** The terms of its name and description in their order, with a space on each side of each. */
  readonly wording: string;
  /** Some of its text is in Chinese, Japanese or Korean. */
  readonly hasUnspaced: boolean;
  /** The keys of the tool's name, bare and after its server's. */
  readonly nameKeys: readonly string[];
}

const analyses = new WeakMap<ToolDocument, Analysis>();

/** Analyses a tool, once. This is most of the cost of a first index, so callers may do it ahead of time, in slices. */
export function analyse(document: ToolDocument): Analysis {
  let analysis = analyses.get(document);
  if (!analysis) {
    const nameKeys = [nameKey(document.name), nameKey(document.serverName + document.name)];
    analysis = { ...countTerms(fieldTexts(document)), nameKeys };
    analyses.set(document, analysis);
  }
  return analysis;
}

function countTerms(texts: readonly string[]): Omit<Analysis, 'nameKeys'> {
  const rows = new Map<string, number>();
  const cells: number[] = [];
  const wording = [''];
  const lengths = FIELDS.map(({ name, limit }, field) => {
    const start = cells.length;
    const isProse = name === 'name' || name === 'description';
    forEachTerm(texts[field] ?? '', limit, (term) => {
      const row = rows.get(term) ?? rows.size;
      rows.set(term, row);
      cells.push(row * FIELDS.length + field);
      if (isProse) wording.push(term);
    });
    if (isProse) wording.push('');
    return cells.length - start;
  });
  const counts = new Uint8ClampedArray(rows.size * FIELDS.length);
  for (const cell of cells) counts[cell] = (counts[cell] ?? 0) + 1;
  const terms = [...rows.keys()];
  return { terms, counts, lengths, wording: wording.join(' '), hasUnspaced: terms.some(isUnspaced) };
}
