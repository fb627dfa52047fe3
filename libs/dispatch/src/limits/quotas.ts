import { Injectable } from '@nestjs/common';
import { Database } from '@toolway/database';
import { describeError, Logger } from '@toolway/environment';
import { LessThan } from 'typeorm';
import { QuotaUseEntity } from './quota-use.entity.ts';

export const DAY_MS = 86_400_000;
const SYNC_MS = 2000;

const ADD = `
  INSERT INTO quota_uses SELECT $1, * FROM unnest($2::uuid[], $3::int[]) ORDER BY 2
  ON CONFLICT (day, subject_id) DO UPDATE SET calls = quota_uses.calls + excluded.calls
  RETURNING subject_id AS id, calls`;

class Day {
  /** As of the last word from the database, with this replica's calls since. */
  readonly used = new Map<string, number>();
  readonly unstored = new Map<string, number>();

  constructor(readonly number: number) {}
}

/** Counts today's calls in memory. The database adds up the replicas' counts, and keeps them over a restart. */
@Injectable()
export class Quotas {
  private day = new Day(0);
  private timer: NodeJS.Timeout | undefined;
  private writing = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly logger: Logger,
  ) {}

  async load(): Promise<void> {
    const { number, used } = this.today();
    const { manager } = this.database.dataSource;
    await manager.delete(QuotaUseEntity, { day: LessThan(number) });
    for (const use of await manager.findBy(QuotaUseEntity, { day: number })) used.set(use.subjectId, use.calls);
  }

  usedBy(id: string): number {
    return this.today().used.get(id) ?? 0;
  }

  count(id: string): void {
    const { used, unstored } = this.today();
    used.set(id, (used.get(id) ?? 0) + 1);
    unstored.set(id, (unstored.get(id) ?? 0) + 1);
    this.timer ??= setTimeout(() => void this.flush(), SYNC_MS).unref();
  }

  /** Never rejects. */
  flush(): Promise<void> {
    return (this.writing = this.writing.then(() =>
      this.store().catch((error: unknown) => {
        this.logger.warn({ cause: describeError(error) }, 'Cannot store the use of quotas');
      }),
    ));
  }

  private today(): Day {
    const number = Math.floor(Date.now() / DAY_MS);
    return number === this.day.number ? this.day : (this.day = new Day(number));
  }

  private async store(): Promise<void> {
    const { number, used, unstored } = this.day;
    const sent = new Map(unstored);
    try {
      if (sent.size === 0) return;
      const values = [number, [...sent.keys()], [...sent.values()]];
      for (const { id, calls } of await this.database.dataSource.query<{ id: string; calls: number }[]>(ADD, values)) {
        const since = (unstored.get(id) ?? 0) - (sent.get(id) ?? 0);
        used.set(id, calls + since);
        if (since > 0) unstored.set(id, since);
        else unstored.delete(id);
      }
    } finally {
      clearTimeout(this.timer);
      this.timer = this.day.unstored.size > 0 ? setTimeout(() => void this.flush(), SYNC_MS).unref() : undefined;
    }
  }
}
