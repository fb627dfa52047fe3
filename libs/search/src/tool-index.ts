import { DenseIndex } from './dense/dense-index.ts';
import { embeddedText } from './dense/embedded-text.ts';
import { REFERENCE_TEXTS } from './dense/reference-texts.ts';
import { fuse } from './fuse.ts';
import { LexicalIndex } from './lexical/lexical-index.ts';
import type { ToolDocument } from './tool-document.ts';

/** By text, from one model. A text's vector never changes within one map. */
type Vectors = ReadonlyMap<string, Float32Array>;

/** Ranks a fixed list of tools by words and, once they have vectors, by meaning too. */
export class ToolIndex {
  private readonly lexical: LexicalIndex;
  private readonly dense = new WeakMap<Vectors, DenseIndex>();

  constructor(private readonly documents: readonly ToolDocument[]) {
    this.lexical = new LexicalIndex(documents);
  }

  /** How many of the tools have their vectors. */
  countIn(vectors: Vectors): number {
    return this.documents.reduce((count, document) => count + Number(vectors.has(embeddedText(document))), 0);
  }

  /** Nothing until every tool has its vector. */
  denseIn(vectors: Vectors): DenseIndex | undefined {
    let dense = this.dense.get(vectors);
    if (!dense) {
      const references = REFERENCE_TEXTS.map((text) => vectors.get(text));
      const tools = this.documents.map((document) => vectors.get(embeddedText(document)));
      if (!references.every(isPresent) || !tools.every(isPresent)) return undefined;
      this.dense.set(vectors, (dense = new DenseIndex(tools, references)));
    }
    return dense;
  }

  /** One score per tool, in order, from 0 to 1. A tool that scores 0 is not found. */
  score(query: string, cosines?: Float32Array): Float32Array {
    const match = this.lexical.match(query);
    return cosines ? fuse(match, cosines) : match.scores;
  }
}

const isPresent = (vector: Float32Array | undefined): vector is Float32Array => vector !== undefined;
