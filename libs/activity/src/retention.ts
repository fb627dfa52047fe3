import { Injectable } from '@nestjs/common';
import { describeError, Logger } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import { DataSource } from 'typeorm';

const INTERVAL_MS = 3_600_000;
const BATCH_SIZE = 5000;

const SETTING_BY_TABLE = {
  calls: 'calls.retentionDays',
  call_totals: 'calls.retentionDays',
  missed_searches: 'calls.retentionDays',
  audit_entries: 'audit.retentionDays',
} as const;

const deleteOld = (table: string): string => `
  WITH gone AS (
    DELETE FROM ${table} WHERE ctid = ANY(ARRAY(SELECT ctid FROM ${table} WHERE at < $1 LIMIT ${BATCH_SIZE})) RETURNING 1
  ) SELECT count(*)::int AS count FROM gone`;

/** Deletes what is older than its setting allows, a little at a time. */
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
      for (const [table, setting] of Object.entries(SETTING_BY_TABLE)) {
        for (let count = BATCH_SIZE; this.timer && count === BATCH_SIZE;) {
          const before = new Date(Date.now() - this.settings.current[setting] * 86_400_000);
          [{ count }] = await this.dataSource.query<[{ count: number }]>(deleteOld(table), [before]);
        }
      }
    } catch (error) {
      this.logger.warn({ cause: describeError(error) }, 'Cannot delete old records');
    }
  }
}
