import { isJsonObject } from '@toolway/protocol';
import { embeddedText } from '../../libs/search/src/dense/embedded-text.ts';
import { REFERENCE_TEXTS } from '../../libs/search/src/dense/reference-texts.ts';
import { intentOf } from '../../libs/search/src/query.ts';
import type { ToolDocument } from '../../libs/search/src/tool-document.ts';
import { ToolIndex } from '../../libs/search/src/tool-index.ts';
import { bareScan } from './bare-scan.ts';
import type { Model } from './model.ts';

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

/** Toolway's own lexical mode. */
const bm25f: Ranker = {
  name: 'BM25F',
  index(documents) {
    const index = new ToolIndex(documents);
    return (query) => index.score(query);
  },
};

/** MCPHub's method: the cosine with the tool's name, description, schema keywords and property names. */
const cosineAlone = (model: Model): Ranker => ({
  name: 'cosine alone',
  async index(documents) {
    const texts = documents.map(({ name, definition: { description, inputSchema } }) => {
      const { type, properties, ...keywords } = isJsonObject(inputSchema) ? inputSchema : {};
      const words = [name, description, ...Object.keys(keywords), ...Object.keys(properties ?? {})];
      return words.filter((word) => typeof word === 'string').join(' ');
    });
    const byText = await model.embed(texts, 'document');
    const vectors = texts.flatMap((text) => byText.get(text) ?? []);
    return async (query) => bareScan(vectors, await embedQuery(model, query));
  },
});

const toolway = (model: Model): Ranker => ({
  name: 'Toolway',
  async index(documents) {
    const index = new ToolIndex(documents);
    const dense = index.denseIn(await model.embed([...REFERENCE_TEXTS, ...documents.map(embeddedText)], 'document'));
    return async (query) => index.score(query, dense?.score(await embedQuery(model, intentOf(query))));
  },
});

async function embedQuery(model: Model, text: string): Promise<Float32Array> {
  return (await model.embed([text], 'query')).get(text) ?? new Float32Array();
}

export function rankersFor(model: Model | undefined): Ranker[] {
  return [substringCount, bm25f, ...(model ? [cosineAlone(model), toolway(model)] : [])];
}
