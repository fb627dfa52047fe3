import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { EmbeddingError, EmbeddingsService } from '@toolway/embeddings';
import { mapInSlices } from '@toolway/environment';
import type { Entry, View } from '@toolway/view';
import { LRUCache } from 'lru-cache';
import { documentOf } from './documents.ts';
import { analyse } from './lexical/analyse.ts';
import { NAMED } from './lexical/lexical-index.ts';
import { best } from './lexical/rank.ts';
import { lookalikesIn } from './lookalikes.ts';
import { intentOf } from './query.ts';
import { ToolIndex } from './tool-index.ts';

/** Across all cached indexes. Each takes about 1 kB. */
const MAX_INDEXED_TOOLS = 100_000;

interface Hit {
  readonly entry: Entry;
  /** From 0 to 1. */
  readonly similarity: number;
  /** What that is made of. It costs another pass, so it is worked out only when asked for. */
  readonly parts: () => { lexical: number; semantic: number | undefined };
}

export interface SearchResult {
  /** Best first. Empty when nothing fits. */
  readonly hits: Hit[];
  /** `hybrid` only when the query and every tool in the view have their vectors. */
  readonly mode: 'hybrid' | 'lexical';
  /** Why the mode is `lexical`. Any caller may read it. */
  readonly reason?: string;
}

/** Ranks the tools of a view. An index holds those alone, so what a caller may not see never shapes a score. */
@Injectable()
export class SearchService {
  /** By the serials of their tools, so that an index outlasts the snapshots that change nothing in it. */
  private readonly indexes = new LRUCache<string, ToolIndex>({ maxSize: MAX_INDEXED_TOOLS });
  private readonly keys = new WeakMap<View, string>();

  private readonly lookalikeSets = new WeakMap<ToolIndex, Promise<number[][]>>();

  constructor(private readonly embeddings: EmbeddingsService) {}

  async search(view: View, query: string, limit: number): Promise<SearchResult> {
    const entries = view.findable;
    const index = this.indexes.get(this.keys.get(view) ?? '') ?? (await this.indexOf(view, entries));
    const { cosines, reason } = await this.cosinesOf(index, entries.length, query);
    const scores = index.score(query, cosines);
    const named = view.resolve('tools', query);
    if (!('candidates' in named) && named.name === query) scores[entries.indexOf(named)] = NAMED;
    let byWords: Float32Array | undefined;
    const hits = best(scores, limit).flatMap((position) => {
      const entry = entries[position];
      const parts = () => ({ lexical: (byWords ??= index.score(query))[position] ?? 0, semantic: cosines?.[position] });
      return entry ? { entry, similarity: scores[position] ?? 0, parts } : [];
    });
    return cosines ? { hits, mode: 'hybrid' } : { hits, mode: 'lexical', reason };
  }

  /** The sets of tools that their own names and descriptions do not tell apart. */
  async lookalikes(view: View): Promise<Entry[][]> {
    const entries = view.findable;
    const index = await this.indexOf(view, entries);
    const found =
      this.lookalikeSets.get(index) ??
      lookalikesIn(
        index,
        entries.map((entry) => documentOf(view, entry)),
      );
    this.lookalikeSets.set(index, found);
    return (await found).map((places) => places.flatMap((place) => entries[place] ?? []));
  }

  private async cosinesOf(
    index: ToolIndex,
    tools: number,
    query: string,
  ): Promise<{ cosines?: Float32Array; reason?: string }> {
    const { indexer } = this.embeddings;
    if (!indexer) return { reason: 'Embeddings are turned off.' };
    if (tools === 0) return { reason: 'There are no tools to search.' };
    const { vectors } = indexer;
    const dense = index.denseIn(vectors);
    if (!dense) {
      // Stored vectors are read only once the model has loaded, so a count until then would look like their loss.
      const count =
        indexer.progress.state === 'loading' ? '' : ` ${index.countIn(vectors)} of ${tools} tools are indexed.`;
      return { reason: `${indexer.delay}.${count}` };
    }
    try {
      const vector = await indexer.embedQuery(intentOf(query));
      return indexer.vectors === vectors ? { cosines: dense.score(vector) } : { reason: 'The model has changed.' };
    } catch (error) {
      if (error instanceof EmbeddingError) return { reason: `${error.message}.` };
      throw error;
    }
  }

  private async indexOf(view: View, entries: Entry[]): Promise<ToolIndex> {
    const documents = await mapInSlices(entries, (entry) => documentOf(view, entry));
    const key = hash(
      'sha1',
      Uint32Array.from(documents, ({ serial }) => serial),
    );
    if (!this.indexes.has(key)) await mapInSlices(documents, analyse);
    const index = this.indexes.get(key) ?? new ToolIndex(documents);
    this.indexes.set(key, index, { size: Math.min(documents.length + 100, MAX_INDEXED_TOOLS) });
    this.keys.set(view, key);
    return index;
  }
}
