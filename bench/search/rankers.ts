import { LexicalIndex } from '../../libs/search/src/lexical/lexical-index.ts';
import type { ToolDocument } from '../../libs/search/src/tool-document.ts';

/** One score per tool, in order. A tool without a positive score is not found. */
export type Scorer = (query: string) => Float32Array | Promise<Float32Array>;

export interface Ranker {
  readonly name: string;
  index(documents: readonly ToolDocument[]): Scorer | Promise<Scorer>;
}

/** Counts the query's distinct words of three or more characters that occur in a tool's name or description. */
const substringCount: Ranker = {
  name: 'substring count',
  index(documents) {
    const texts = documents.map(({ name, definition: { description } }) =>
      `${name} ${typeof description === 'string' ? description : ''}`.toLowerCase(),
    );
    return (query) => {
      const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu))];
      return Float32Array.from(texts, (text) => words.filter((word) => text.includes(word)).length);
    };
  },
};

const lexical: Ranker = {
  name: 'Toolway (lexical)',
  index(documents) {
    const index = new LexicalIndex(documents);
    return (query) => index.match(query).scores;
  },
};

export const RANKERS: readonly Ranker[] = [substringCount, lexical];
