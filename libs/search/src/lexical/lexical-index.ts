import { intentOf, MAX_QUERY_LENGTH } from '../query.ts';
import type { ToolDocument } from '../tool-document.ts';
import { analyse, type Analysis } from './analyse.ts';
import { nameKey } from './name-key.ts';
import { phrasesOf } from './phrases.ts';
import { Postings } from './postings.ts';
import { forEachTerm, isUnspaced } from './terms.ts';

/** What a term counts for when it stands only in a quotation or a link. */
const ARGUMENT_SHARE = 0.4;

/** The scores of a tool that the query names, letter for letter or in another spelling, and the limit for the rest. */
export const NAMED = 1;
const NAMED_LOOSELY = 0.99;
export const UNNAMED = 0.98;

export interface LexicalMatch {
  /**
   * One per tool, in order, from 0 to 1: its share of the BM25F score that the query could attain.
   * A tool that the query names scores above `UNNAMED`; any other without a term of the query scores 0.
   */
  readonly scores: Float32Array;
  /** The score that the query could attain, where a word that only one tool has counts 1. */
  readonly attainable: number;
  /** How many pairs of neighbouring words of the query are neighbours in a tool's name or description too. */
  readonly phrasesIn: (tool: number) => number;
}

/** Ranks a fixed list of tools by the words of a query. Its statistics come from those tools alone. */
export class LexicalIndex {
  private readonly documents: readonly ToolDocument[];
  private readonly analyses: readonly Analysis[];
  private readonly postings: Postings;
  private readonly toolsByName: ReadonlyMap<string, readonly number[]>;
  /**
   * What a Chinese, Japanese or Korean term counts for. Where few tools are described in those, such a term is rare
   * because of its script, and would favour them over better tools that cannot have it.
   */
  private readonly unspacedShare: number;

  constructor(documents: readonly ToolDocument[]) {
    const analyses = documents.map(analyse);
    this.documents = documents;
    this.analyses = analyses;
    this.postings = new Postings(analyses);
    this.toolsByName = groupByName(analyses);
    const unspaced = analyses.filter(({ hasUnspaced }) => hasUnspaced).length;
    this.unspacedShare = Math.sqrt((unspaced + 1) / (analyses.length + 1));
  }

  match(query: string): LexicalMatch {
    const text = query.slice(0, MAX_QUERY_LENGTH).trim();
    const match = this.matchTerms(text);
    for (const tool of this.toolsByName.get(nameKey(text)) ?? []) {
      const document = this.documents[tool];
      match.scores[tool] = document && isSpelledOut(text, document) ? NAMED : NAMED_LOOSELY;
    }
    const phrases = phrasesOf(intentOf(text));
    return {
      ...match,
      phrasesIn: (tool) => phrases.filter((phrase) => this.analyses[tool]?.wording.includes(phrase)).length,
    };
  }

  private matchTerms(query: string): Omit<LexicalMatch, 'phrasesIn'> {
    const shares = new Map<string, number>();
    const add = (term: string, share: number) => shares.set(term, Math.max(share, shares.get(term) ?? 0));
    forEachTerm(intentOf(query), MAX_QUERY_LENGTH, add);
    forEachTerm(query, MAX_QUERY_LENGTH, (term, share) => add(term, share * ARGUMENT_SHARE));

    const count = this.documents.length;
    const terms = Array.from(shares, ([term, share]) => {
      const { tools, strengths } = this.postings.of(term);
      return {
        tools,
        strengths,
        weight: share * (isUnspaced(term) ? this.unspacedShare : 1) * rarity(tools.length, count),
      };
    });
    const attainable = terms.reduce((total, { weight }) => total + weight, 0);

    const scores = new Float32Array(count);
    for (const { tools, strengths, weight } of terms) {
      const scale = (UNNAMED * weight) / attainable;
      for (let posting = 0; posting < tools.length; posting++) {
        const tool = tools[posting] ?? 0;
        scores[tool] = (scores[tool] ?? 0) + scale * (strengths[posting] ?? 0);
      }
    }
    return { scores, attainable: count > 0 ? attainable / rarity(1, count) : 0 };
  }
}

/** Inverse document frequency, in the form that stays positive. A term that no tool has counts as the rarest. */
function rarity(toolsWithTerm: number, tools: number): number {
  const having = Math.max(toolsWithTerm, 1);
  return Math.log((tools + 1) / (having + 0.5));
}

function groupByName(analyses: readonly Analysis[]): Map<string, number[]> {
  const groups = new Map<string, number[]>();
  analyses.forEach(({ nameKeys }, tool) => {
    for (const key of nameKeys) {
      const group = groups.get(key);
      if (group) group.push(tool);
      else if (key) groups.set(key, [tool]);
    }
  });
  return groups;
}

function isSpelledOut(query: string, { name, serverName }: ToolDocument): boolean {
  return query === name || (query.startsWith(serverName) && query.slice(serverName.length).endsWith(name));
}
