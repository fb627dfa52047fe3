import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, type Environment, type Logger, type OutboundHttp } from '@toolway/environment';
import { EmbeddingError } from './embedding-provider.ts';
import { openProvider } from './open-provider.ts';
import type { ProviderChoice } from './provider-choice.ts';
import { QueryEmbedder } from './query-embedder.ts';
import { VectorSpace } from './vector-space.ts';
import type { VectorStore } from './vector-store.ts';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 60_000;
const MAX_RETRY_AFTER_MS = 600_000;
const PROGRESS_MS = 5000;

export interface IndexerParts {
  readonly environment: Environment;
  readonly http: OutboundHttp;
  readonly logger: Logger;
  readonly store: VectorStore;
  /** The stored vectors of a model have been dropped. */
  readonly onDropped: () => void;
}

/** Opens one provider and keeps the wanted texts embedded by it, in the background, until it is stopped. */
export class Indexer {
  private readonly lifetime = new AbortController();
  private readonly running: Promise<void>;
  private wanted: ReadonlySet<string> = new Set();
  private open: { space: VectorSpace; queries: QueryEmbedder } | undefined;
  private download: string | undefined;
  private failure: EmbeddingError | undefined;
  private outdated: 'stored' | 'held' | undefined;
  private lastLogged = { cause: '', progressAt: 0 };
  private wake: () => void = () => undefined;

  constructor(
    readonly choice: ProviderChoice,
    private readonly parts: IndexerParts,
  ) {
    this.running = this.run();
  }

  /** By text. A text's vector never changes within one map. */
  get vectors(): ReadonlyMap<string, Float32Array> {
    return this.open?.space.vectors ?? new Map<string, Float32Array>();
  }

  /** What keeps a wanted text from having its vector, for any caller. */
  get delay(): string {
    return this.download ?? this.failure?.message ?? (this.open ? 'Indexing is under way' : 'The model is loading');
  }

  get progress(): { state: 'loading' | 'indexing' | 'ready' | 'failing'; indexed: number; total: number } {
    const [indexed, total] = [this.outdated ? 0 : this.vectors.size, this.wanted.size];
    const state = this.failure ? 'failing' : !this.open ? 'loading' : indexed < total ? 'indexing' : 'ready';
    return { state, indexed, total };
  }

  /** Drops the model's vectors, so that every text is embedded again. */
  startOver(): void {
    this.outdated = 'stored';
    this.wake();
  }

  /** For when another replica has dropped them. */
  forget(): void {
    this.outdated ??= 'held';
    this.wake();
  }

  /** Replaces the set of texts that are to have vectors. */
  want(texts: ReadonlySet<string>): void {
    this.wanted = texts;
    this.open?.space.want(texts);
    this.wake();
  }

  renew(): void {
    this.open?.space.renew();
    this.wake();
  }

  /** Throws an `EmbeddingError`. */
  async embedQuery(query: string): Promise<Float32Array> {
    if (!this.open) throw new EmbeddingError(this.delay);
    const { space, queries } = this.open;
    try {
      const vector = await queries.embed(query);
      const { vectors } = space;
      space.learnSize(vector);
      if (space.vectors !== vectors) queries.forget();
      if (space.hasWork) this.wake();
      return vector;
    } catch (error) {
      throw this.logged(EmbeddingError.from(error, 'The query cannot be embedded'));
    }
  }

  stop(): Promise<void> {
    this.lifetime.abort();
    this.wake();
    return this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.lifetime;
    for (let failures = 0; !signal.aborted;) {
      try {
        await this.step();
        failures = 0;
        this.failure = undefined;
      } catch (error) {
        this.download = undefined;
        this.failure = this.logged(EmbeddingError.from(error, 'The vectors cannot be read or stored'));
        const backOffMs = Math.min(FIRST_RETRY_MS * 2 ** failures++, MAX_RETRY_MS);
        const waitMs = Math.max(backOffMs, Math.min(this.failure.retryAfterMs, MAX_RETRY_AFTER_MS));
        await sleep(waitMs, undefined, { signal }).catch(() => undefined);
      }
    }
  }

  private async step(): Promise<void> {
    if (!this.open) return this.openSpace();
    const { space } = this.open;
    if (this.outdated) {
      if (this.outdated === 'stored') {
        await this.parts.store.deleteAll(space.provider.id);
        this.parts.onDropped();
      }
      this.open.space = new VectorSpace(space.provider, this.parts.store);
      this.open.space.want(this.wanted);
      this.open.queries.forget();
      this.outdated = undefined;
      return;
    }
    if (!space.hasWork) {
      // The text that failed may be wanted no longer.
      this.failure = undefined;
      return new Promise((resolve) => (this.wake = resolve));
    }
    const hadMissing = space.missingCount > 0;
    await space.step(this.lifetime.signal);
    const progress = { done: space.vectors.size, of: this.wanted.size };
    if (space.missingCount > 0) this.showProgress('Indexing tools', progress);
    else if (hadMissing) this.parts.logger.info(progress, 'Tools are indexed');
  }

  private async openSpace(): Promise<void> {
    const { environment, http, logger, store } = this.parts;
    const { signal } = this.lifetime;
    const { kind, model } = this.choice;
    const onDownload = (bytes: number, totalBytes: number): void => {
      const progress = `${Math.floor((100 * bytes) / totalBytes)}% of ${Math.ceil(totalBytes / 1e6)} MB`;
      this.failure = undefined;
      this.download = bytes < totalBytes ? `The model is downloading: ${progress}` : undefined;
      this.showProgress(`Downloading the embedding model: ${progress}`, { model });
    };
    const provider = await openProvider(this.choice, { environment, http, signal, onDownload });
    this.open = { space: new VectorSpace(provider, store), queries: new QueryEmbedder(provider, signal) };
    this.open.space.want(this.wanted);
    this.lastLogged.progressAt = Date.now();
    logger.info({ provider: kind, model }, 'Embeddings are ready');
  }

  private showProgress(message: string, fields: object): void {
    if (Date.now() - this.lastLogged.progressAt < PROGRESS_MS) return;
    this.lastLogged.progressAt = Date.now();
    this.parts.logger.info(fields, message);
  }

  /** A failure that repeats is logged once. */
  private logged(error: EmbeddingError): EmbeddingError {
    const cause = describeError(error);
    if (cause !== this.lastLogged.cause && !this.lifetime.signal.aborted) {
      this.parts.logger.warn({ model: this.choice.model, cause }, 'Embedding failed; search uses words meanwhile');
    }
    this.lastLogged.cause = cause;
    return error;
  }
}
