import { Injectable } from '@nestjs/common';
import { describeError, Logger } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import { DataSource } from 'typeorm';

const INTERVAL_MS = 3_600_000;
const BATCH_SIZE = 5000;

/** Ids follow time closely enough that the oldest rows are found without an index on it. */
const DELETE_OLDEST = `
  WITH gone AS (
    DELETE FROM calls WHERE id IN (SELECT id FROM calls ORDER BY id LIMIT ${BATCH_SIZE})
    AND at < now() - $1 * interval '1 day' RETURNING 1
  ) SELECT count(*)::int AS count FROM gone`;

/** Deletes calls older than `calls.retentionDays`, a few at a time. */
@Injectable()
export class Retention {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly dataSource: DataSource,
    private readonly settings: SettingsService,
    private readonly logger: Logger,
  ) {}

  start(): void {
    this.timer = setInterval(() => void this.sweep(), INTERVAL_MS);
    void this.sweep();
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private async sweep(): Promise<void> {
    try {
      while (this.timer) {
        const days = this.settings.current['calls.retentionDays'];
        const [deleted] = await this.dataSource.query<{ count: number }[]>(DELETE_OLDEST, [days]);
        if (!deleted?.count) return;
      }
    } catch (error) {
      this.logger.warn({ cause: describeError(error) }, 'Cannot delete old calls');
    }
  }
}
