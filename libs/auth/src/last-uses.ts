import { Injectable } from '@nestjs/common';
import { describeError, Logger } from '@toolway/environment';
import { DataSource } from 'typeorm';
import { LastUseEntity } from './last-use.entity.ts';

const FLUSH_MS = 60_000;

/** In order of id, so that two replicas take their locks in the same order. */
const STORE = `
  INSERT INTO last_uses SELECT id, to_timestamp(ms / 1000) FROM unnest($1::uuid[], $2::float8[]) AS given (id, ms)
  ORDER BY id ON CONFLICT (id) DO UPDATE SET at = greatest(last_uses.at, excluded.at)`;

const PRUNE = `
  DELETE FROM last_uses WHERE id NOT IN (
    SELECT id FROM keys UNION ALL SELECT id FROM api_tokens UNION ALL SELECT id FROM users UNION ALL SELECT id FROM authorizations)`;

/** When each credential was last used. A use is noted in memory, and stored within a minute. */
@Injectable()
export class LastUses {
  private readonly unstored = new Map<string, number>();
  private timer: NodeJS.Timeout | undefined;
  private isPruned = false;

  constructor(
    private readonly dataSource: DataSource,
    private readonly logger: Logger,
  ) {}

  note(id: string): void {
    this.unstored.set(id, Date.now());
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_MS).unref();
  }

  /** In milliseconds since 1970, by id. With an id, of that one alone. */
  async read(id?: string): Promise<ReadonlyMap<string, number>> {
    const recent = [...this.unstored];
    const stored = await this.dataSource.manager.findBy(LastUseEntity, id === undefined ? {} : { id });
    const uses = new Map(stored.map((use) => [use.id, use.at.getTime()]));
    for (const [one, at] of recent) uses.set(one, Math.max(at, uses.get(one) ?? 0));
    return uses;
  }

  /** Never rejects. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const uses = new Map(this.unstored);
    if (uses.size === 0) return;
    try {
      await this.dataSource.query(STORE, [`{${[...uses.keys()].join()}}`, `{${[...uses.values()].join()}}`]);
      for (const [id, at] of uses) if (this.unstored.get(id) === at) this.unstored.delete(id);
      if (!this.isPruned) await this.dataSource.query(PRUNE);
      this.isPruned = true;
    } catch (error) {
      this.logger.warn({ cause: describeError(error) }, 'Cannot store when keys were last used');
    }
  }
}
