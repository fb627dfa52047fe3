import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { ChangesService } from '@toolway/changes';
import { describeError, Environment, Logger, OutboundHttp } from '@toolway/environment';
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
  private sweeping: NodeJS.Timeout | undefined;

  constructor(
    private readonly environment: Environment,
    private readonly http: OutboundHttp,
    private readonly logger: Logger,
    private readonly settings: SettingsService,
    private readonly store: VectorStore,
    changes: ChangesService,
  ) {
    changes.events.on('reloaded', () => {
      if (this.sweeping) this.follow();
    });
  }

  /** Nothing while embeddings are off. Another provider or model gets another indexer. */
  get indexer(): Indexer | undefined {
    return this.current;
  }

  start(): void {
    this.sweeping = setInterval(() => this.sweep(), SWEEP_MS);
    this.follow();
  }

  async stop(): Promise<void> {
    clearInterval(this.sweeping);
    this.sweeping = undefined;
    await Promise.all([this.stopping, this.current?.stop()]);
  }

  private follow(): void {
    const { environment, http, logger, store } = this;
    const choice = chooseProvider(this.settings.current, environment);
    if (isDeepStrictEqual(choice, this.current?.choice)) return;
    this.stopping = Promise.all([this.stopping, this.current?.stop()]);
    this.current = choice && new Indexer(choice, { environment, http, logger, store });
  }

  private sweep(): void {
    this.current?.renew();
    this.store.deleteUnused().catch((error: unknown) => {
      this.logger.warn({ cause: describeError(error) }, 'Cannot delete unused vectors');
    });
  }
}
