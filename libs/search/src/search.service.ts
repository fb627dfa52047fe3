import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { mapInSlices } from '@toolway/environment';
import type { Entry, View } from '@toolway/view';
import { LRUCache } from 'lru-cache';
import { documentOf } from './documents.ts';
import { analyse } from './lexical/analyse.ts';
import { LexicalIndex } from './lexical/lexical-index.ts';
import { best } from './lexical/rank.ts';

/** Across all cached indexes. Each takes about 1 kB. */
const MAX_INDEXED_TOOLS = 100_000;

export interface Hit {
  readonly entry: Entry;
  /** From 0 to 1. */
  readonly similarity: number;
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
  private readonly indexes = new LRUCache<string, LexicalIndex>({ maxSize: MAX_INDEXED_TOOLS });

  async search(view: View, query: string, limit: number): Promise<SearchResult> {
    const entries = view.list('tools');
    const scores = (await this.indexOf(entries)).score(query);
    const named = entries.findIndex(({ name }) => name === query);
    if (named >= 0) scores[named] = 1;
    const hits = best(scores, limit).flatMap((index) => {
      const entry = entries[index];
      return entry ? { entry, similarity: scores[index] ?? 0 } : [];
    });
    return { hits, mode: 'lexical', reason: 'Embeddings are turned off.' };
  }

  private async indexOf(entries: Entry[]): Promise<LexicalIndex> {
    const documents = await mapInSlices(entries, documentOf);
    const key = hash(
      'sha1',
      Uint32Array.from(documents, ({ serial }) => serial),
    );
    if (!this.indexes.has(key)) await mapInSlices(documents, analyse);
    const index = this.indexes.get(key) ?? new LexicalIndex(documents);
    this.indexes.set(key, index, { size: Math.min(documents.length + 100, MAX_INDEXED_TOOLS) });
    return index;
  }
}
