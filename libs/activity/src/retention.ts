import { Injectable } from '@nestjs/common';
import { Chores } from '@toolway/replicas';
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
  constructor(
    private readonly dataSource: DataSource,
    private readonly settings: SettingsService,
    chores: Chores,
  ) {
    chores.add('delete old records', INTERVAL_MS, (signal) => this.sweep(signal));
  }

  async sweep(signal?: AbortSignal): Promise<void> {
    for (const [table, setting] of Object.entries(SETTING_BY_TABLE)) {
      for (let count = BATCH_SIZE; !signal?.aborted && count === BATCH_SIZE;) {
        const before = new Date(Date.now() - this.settings.current[setting] * 86_400_000);
        [{ count }] = await this.dataSource.query<[{ count: number }]>(deleteOld(table), [before]);
      }
    }
  }
}
