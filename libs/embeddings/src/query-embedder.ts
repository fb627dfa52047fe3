import { LRUCache } from 'lru-cache';
import { EmbeddingError, type EmbeddingProvider } from './embedding-provider.ts';

/** How long a search waits for its vector. */
const DEADLINE_MS = 2000;
/** An answer that comes later than that is still kept for the next search, if it comes by now. */
const GIVE_UP_MS = 10_000;
const MAX_PENDING = 32;
const MAX_CACHED = 1000;

const TOO_SLOW = `The query was not embedded within ${DEADLINE_MS / 1000} s`;

/** Embeds queries within a deadline, and remembers the recent ones. */
export class QueryEmbedder {
  private readonly cache = new LRUCache<string, Float32Array>({ max: MAX_CACHED });
  private readonly pending = new Map<string, Promise<Float32Array>>();
  /** The pending queries that are past their deadline. */
  private readonly overdue = new Set<string>();

  constructor(
    private readonly provider: EmbeddingProvider,
    private readonly lifetime: AbortSignal,
  ) {}

  async embed(text: string): Promise<Float32Array> {
    const known = this.cache.get(text) ?? this.pending.get(text);
    if (known) return known;
    // While one query is overdue, the next would only wait as long.
    if (this.overdue.size > 0) throw new EmbeddingError(TOO_SLOW);
    if (this.pending.size >= MAX_PENDING) throw new EmbeddingError('Too many queries are waiting to be embedded');
    const request = this.request(text);
    this.pending.set(text, request);
    return request;
  }

  forget(): void {
    this.cache.clear();
  }

  private request(text: string): Promise<Float32Array> {
    return new Promise((resolve, reject) => {
      const abandon = new AbortController();
      const timers = [
        setTimeout(() => {
          this.overdue.add(text);
          reject(new EmbeddingError(TOO_SLOW));
        }, DEADLINE_MS),
        setTimeout(() => abandon.abort(), GIVE_UP_MS),
      ];
      this.provider
        .embed([text], 'query', AbortSignal.any([this.lifetime, abandon.signal]))
        .finally(() => {
          timers.forEach(clearTimeout);
          this.pending.delete(text);
          this.overdue.delete(text);
        })
        .then(([vector]) => {
          if (!vector) throw new Error('no vector came');
          this.cache.set(text, vector);
          resolve(vector);
        })
        .catch(reject);
    });
  }
}
