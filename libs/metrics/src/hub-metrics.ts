import { Injectable } from '@nestjs/common';
import { CallLog } from '@toolway/activity';
import { ChangesService } from '@toolway/changes';
import { ConfigWatcher } from '@toolway/config-files';
import { Database } from '@toolway/database';
import { EmbeddingsService } from '@toolway/embeddings';
import { Environment, Logger, VERSION } from '@toolway/environment';
import { Replicas } from '@toolway/replicas';
import { Tracing } from '@toolway/tracing';
import { byLabel, counter, gauge, type Family } from './family.ts';

const INDEX_STATES = ['off', 'loading', 'indexing', 'ready', 'failing'] as const;

/** The replica itself, and what it depends on. */
@Injectable()
export class HubMetrics {
  private probe: Promise<boolean> | undefined;

  constructor(
    private readonly database: Database,
    private readonly changes: ChangesService,
    private readonly watcher: ConfigWatcher,
    private readonly callLog: CallLog,
    private readonly embeddings: EmbeddingsService,
    private readonly replicas: Replicas,
    private readonly tracing: Tracing,
    private readonly environment: Environment,
    private readonly logger: Logger,
  ) {}

  async read(): Promise<Family[]> {
    // Scrapes that overlap share a probe, so that they cannot fill the pool while the database is silent.
    const isUp = await (this.probe ??= this.database.isReachable().finally(() => (this.probe = undefined)));
    const about = { version: VERSION, replica: this.environment.replica, database: this.database.kind };
    const spans = this.tracing.tracer?.counts ?? { exported: 0, failed: 0 };
    return [
      gauge('toolway_info', 'Always 1, with facts about this replica as labels.', [[about, 1]]),
      gauge('toolway_database_up', 'Whether the database answered during this scrape.', isUp),
      gauge('toolway_replicas', 'Replicas that this one knows of, with itself.', this.replicas.all.length),
      counter('toolway_spans_total', 'Spans that were sent to the collector.', byLabel('result', spans)),
      counter('toolway_log_lines_total', 'Warnings and errors in the log.', byLabel('level', this.logger.tail.counts)),
      counter(
        'toolway_event_loop_busy_seconds_total',
        'Time that the main thread was not waiting. Its rate is 1 when the replica can do no more.',
        performance.eventLoopUtilization().active / 1000,
      ),
      ...this.configuration(),
      ...this.backlog(),
      ...this.index(),
    ];
  }

  private configuration(): Family[] {
    const { applied = true, problems = [] } = this.watcher.result ?? {};
    return [
      gauge('toolway_config_revision', 'The revision of the configuration in force here.', this.changes.loadedRevision),
      gauge(
        'toolway_config_file_problems',
        'Faults that keep the config file, or entries of it, out of force.',
        Math.max(problems.length, applied ? 0 : 1),
      ),
    ];
  }

  private backlog(): Family[] {
    const { buffered, capacity, dropped } = this.callLog.backlog;
    return [
      gauge('toolway_call_log_buffered_rows', 'Rows of the call log that are not written yet.', buffered),
      gauge('toolway_call_log_capacity_rows', 'The most rows that can wait to be written.', capacity),
      counter('toolway_call_log_dropped_rows_total', 'Rows that were lost because the buffer was full.', dropped),
    ];
  }

  private index(): Family[] {
    const { state = 'off', indexed = 0, total = 0 } = this.embeddings.indexer?.progress ?? {};
    return [
      gauge(
        'toolway_index_state',
        'Whether the search index is in this state.',
        INDEX_STATES.map((one) => [{ state: one }, one === state]),
      ),
      gauge('toolway_index_texts', 'Texts that search wants vectors for.', total),
      gauge('toolway_index_embedded_texts', 'Those of them that have their vectors.', indexed),
    ];
  }
}
