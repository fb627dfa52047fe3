import { Injectable } from '@nestjs/common';
import { Database } from '@toolway/database';
import { describeError, Logger } from '@toolway/environment';
import { Errands, Replicas, type Errand } from '@toolway/replicas';
import { LessThan } from 'typeorm';
import { QuotaUseEntity } from './quota-use.entity.ts';
import { SHARE_MS } from './rates.ts';

export const DAY_MS = 86_400_000;
const SYNC_MS = 2000;

const ADD = `
  INSERT INTO quota_uses SELECT $1, * FROM unnest($2::uuid[], $3::int[]) ORDER BY 2
  ON CONFLICT (day, subject_id) DO UPDATE SET calls = quota_uses.calls + excluded.calls
  RETURNING subject_id AS id, calls`;

interface Total {
  readonly id: string;
  readonly calls: number;
}

class Day {
  /** The highest totals that the database has named, to this replica or another. */
  readonly stored = new Map<string, number>();
  readonly unstored = new Map<string, number>();

  constructor(readonly number: number) {}

  note(totals: readonly Total[]): void {
    for (const { id, calls } of totals) this.stored.set(id, Math.max(this.stored.get(id) ?? 0, calls));
  }
}

/** Counts today's calls in memory. The database adds up the replicas' counts, and keeps them over a restart. */
@Injectable()
export class Quotas {
  private day = new Day(0);
  private timer: NodeJS.Timeout | undefined;
  private writing = Promise.resolve();
  private isFailing = false;
  private readonly totals: Errand<{ day: number; totals: Total[] }>;

  constructor(
    private readonly database: Database,
    private readonly replicas: Replicas,
    private readonly logger: Logger,
    errands: Errands,
  ) {
    this.totals = errands.define('quotas.totals', ({ day, totals }) => {
      if (day === this.today().number) this.day.note(totals);
    });
  }

  async load(): Promise<void> {
    const day = this.today();
    const { manager } = this.database.dataSource;
    await manager.delete(QuotaUseEntity, { day: LessThan(day.number) });
    const uses = await manager.findBy(QuotaUseEntity, { day: day.number });
    day.note(uses.map(({ subjectId, calls }) => ({ id: subjectId, calls })));
  }

  usedBy(id: string): number {
    const { stored, unstored } = this.today();
    return (stored.get(id) ?? 0) + (unstored.get(id) ?? 0);
  }

  count(id: string): void {
    const { unstored } = this.today();
    unstored.set(id, (unstored.get(id) ?? 0) + 1);
    this.timer ??= this.flushSoon();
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

  private flushSoon(): NodeJS.Timeout {
    const ms = this.replicas.isAlone || this.isFailing ? SYNC_MS : SHARE_MS;
    return setTimeout(() => void this.flush(), ms).unref();
  }

  private async store(): Promise<void> {
    const { day } = this;
    const sent = new Map(day.unstored);
    try {
      if (sent.size === 0) return;
      this.isFailing = true;
      const totals = await this.database.dataSource.query<Total[]>(ADD, [
        day.number,
        [...sent.keys()],
        [...sent.values()],
      ]);
      this.isFailing = false;
      day.note(totals);
      this.totals.tell({ day: day.number, totals });
      for (const [id, count] of sent) {
        const since = (day.unstored.get(id) ?? 0) - count;
        if (since > 0) day.unstored.set(id, since);
        else day.unstored.delete(id);
      }
    } finally {
      clearTimeout(this.timer);
      this.timer = this.day.unstored.size > 0 ? this.flushSoon() : undefined;
    }
  }
}
