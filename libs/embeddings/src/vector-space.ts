import { setTimeout as sleep } from 'node:timers/promises';
import { EmbeddingError, type EmbeddingProvider } from './embedding-provider.ts';
import type { VectorStore } from './vector-store.ts';

const LOAD_SIZE = 250;
const OTHERS_WAIT_MS = 500;
/** A text that is refused at this length is not refused for its length. */
const MIN_LENGTH = 32;

/** The vectors that one provider has made of the wanted texts, and the work of getting the rest. */
export class VectorSpace {
  /** By text. */
  vectors = new Map<string, Float32Array>();
  /** The wanted texts without a vector, in the order in which they will be embedded. */
  private missing = new Set<string>();
  /** Those that the store has not been asked for. */
  private unchecked = new Set<string>();
  /** Those that another replica was embedding. */
  private readonly elsewhere = new Set<string>();
  private unsaved = new Map<string, Float32Array>();
  /** Learnt from the provider's answers. */
  private dimensions: number | undefined;
  private batchLimit: number;
  private batchSize: number;

  constructor(
    readonly provider: EmbeddingProvider,
    private readonly store: VectorStore,
  ) {
    this.batchSize = this.batchLimit = provider.batchSize;
  }

  get missingCount(): number {
    return this.missing.size;
  }

  get hasWork(): boolean {
    return this.missing.size + this.unchecked.size + this.unsaved.size > 0;
  }

  want(texts: ReadonlySet<string>): void {
    for (const held of [this.vectors, this.missing, this.unchecked, this.elsewhere]) {
      for (const text of held.keys()) if (!texts.has(text)) held.delete(text);
    }
    for (const text of texts) {
      if (this.vectors.has(text) || this.missing.has(text)) continue;
      this.missing.add(text);
      this.unchecked.add(text);
    }
  }

  /** Has the store note that the vectors are still in use. */
  renew(): void {
    for (const text of this.vectors.keys()) this.unchecked.add(text);
  }

  /** Does a short piece of the work. After a failure, the next call tries another way. */
  async step(signal: AbortSignal): Promise<void> {
    if (this.unsaved.size > 0) return this.save();
    if (this.unchecked.size > 0) return this.load(first(this.unchecked, LOAD_SIZE));
    const texts = first(this.missing, this.batchSize, this.elsewhere);
    if (texts.length > 0) return this.embedClaimed(texts, signal);
    await sleep(OTHERS_WAIT_MS, undefined, { signal });
    for (const text of this.elsewhere) this.unchecked.add(text);
    this.elsewhere.clear();
  }

  /** A service may put another model behind the same name. What the earlier one made is then made again. */
  learnSize({ length }: Float32Array): void {
    if (length === this.dimensions) return;
    this.dimensions = length;
    const stale = [...this.vectors].filter(([, vector]) => vector.length !== length);
    if (stale.length === 0) return;
    this.vectors = new Map();
    for (const [text] of stale) this.missing.add(text);
  }

  private accept(text: string, vector: Float32Array): void {
    const [other = vector] = this.vectors.values();
    if (vector.length === (this.dimensions ?? other.length) && this.missing.delete(text))
      this.vectors.set(text, vector);
  }

  private async load(texts: readonly string[]): Promise<void> {
    for (const [text, vector] of await this.store.load(this.provider.id, texts)) this.accept(text, vector);
    for (const text of texts) this.unchecked.delete(text);
  }

  private async save(): Promise<void> {
    if (this.unsaved.size > 0) await this.store.save(this.provider.id, this.unsaved);
    this.unsaved = new Map();
  }

  private embedClaimed(texts: readonly string[], signal: AbortSignal): Promise<void> {
    return this.store.withClaimed(this.provider.id, texts, async (claimed) => {
      for (const text of texts) if (!claimed.includes(text)) this.elsewhere.add(text);
      // Another replica may have finished them since the store was last asked.
      await this.load(claimed);
      const left = claimed.filter((text) => this.missing.has(text));
      if (left.length > 0) await this.embedBatch(left, signal);
      await this.save();
    });
  }

  private async embedBatch(texts: string[], signal: AbortSignal): Promise<void> {
    let vectors: Float32Array[];
    try {
      vectors = await this.embedShortening(texts, signal);
    } catch (error) {
      if (isTooMuch(error) && texts.length > 1) {
        this.batchSize = this.batchLimit = Math.ceil(texts.length / 2);
        return;
      }
      // One text that always fails must not hold up the others.
      for (const text of texts) if (this.missing.delete(text)) this.missing.add(text);
      // A limit may be on tokens, which fewer texts would meet, or on requests, which single texts would use up.
      this.batchSize = isBusy(error) ? Math.ceil(this.batchSize / 2) : 1;
      throw error;
    }
    this.batchSize = Math.min(2 * this.batchSize, this.batchLimit);
    vectors.forEach((vector, index) => {
      const text = texts[index] ?? '';
      this.learnSize(vector);
      this.accept(text, vector);
      this.unsaved.set(text, vector);
    });
  }

  private async embedShortening(texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
    try {
      return await this.provider.embed(texts, 'document', signal);
    } catch (error) {
      const [text = ''] = texts;
      if (!isTooMuch(error) || texts.length > 1) throw error;
      // So it was not the number of texts that was refused.
      this.batchLimit = this.provider.batchSize;
      if (text.length <= MIN_LENGTH) throw error;
      return this.embedShortening([text.slice(0, text.length / 2)], signal);
    }
  }
}

const isTooMuch = (error: unknown): boolean => error instanceof EmbeddingError && error.mayBeTooMuch;
const isBusy = (error: unknown): boolean =>
  error instanceof EmbeddingError && (error.isRateLimit || error.retryAfterMs > 0);

function first(texts: Iterable<string>, count: number, except?: ReadonlySet<string>): string[] {
  const taken: string[] = [];
  for (const text of texts) if (!except?.has(text) && taken.push(text) === count) break;
  return taken;
}
