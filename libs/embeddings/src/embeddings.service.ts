import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { ChangesService } from '@toolway/changes';
import { Environment, Logger, OutboundHttp } from '@toolway/environment';
import { Chores, Errands, type Errand } from '@toolway/replicas';
import { SettingsService } from '@toolway/settings';
import { Indexer } from './indexer.ts';
import { chooseProvider } from './provider-choice.ts';
import { VectorStore } from './vector-store.ts';

const SWEEP_MS = 3_600_000;

/** Keeps an indexer running for the provider that is configured now. */
@Injectable()
export class EmbeddingsService {
  private current: Indexer | undefined;
  private stopping: Promise<unknown> = Promise.resolve();
  private renewing: NodeJS.Timeout | undefined;
  private readonly startedAt = performance.now();
  private readonly dropped: Errand<null>;

  constructor(
    private readonly environment: Environment,
    private readonly http: OutboundHttp,
    private readonly logger: Logger,
    private readonly settings: SettingsService,
    private readonly store: VectorStore,
    changes: ChangesService,
    errands: Errands,
    chores: Chores,
  ) {
    this.dropped = errands.define('vectors.dropped', () => this.current?.forget());
    chores.add('delete unused vectors', SWEEP_MS, () => this.sweep());
    changes.events.on('reloaded', () => {
      if (this.renewing) this.follow();
    });
  }

  /** Nothing while embeddings are off. Another provider or model gets another indexer. */
  get indexer(): Indexer | undefined {
    return this.current;
  }

  start(): void {
    this.renewing = setInterval(() => this.current?.renew(), SWEEP_MS);
    this.follow();
  }

  async stop(): Promise<void> {
    clearInterval(this.renewing);
    this.renewing = undefined;
    await Promise.all([this.stopping, this.current?.stop()]);
  }

  private follow(): void {
    const { environment, http, logger, store } = this;
    const choice = chooseProvider(this.settings.current, environment);
    if (isDeepStrictEqual(choice, this.current?.choice)) return;
    this.stopping = Promise.all([this.stopping, this.current?.stop()]);
    const onDropped = (): void => this.dropped.tell(null);
    this.current = choice && new Indexer(choice, { environment, http, logger, store, onDropped });
  }

  /** Not at once: after a long stop, the vectors that are wanted must first be noted as used. */
  private async sweep(): Promise<void> {
    if (performance.now() - this.startedAt >= SWEEP_MS) await this.store.deleteUnused();
  }
}
