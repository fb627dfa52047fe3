import { Injectable } from '@nestjs/common';
import type { Principal } from '@toolway/access';
import { Database, WriteBehind } from '@toolway/database';
import { describeError, Logger } from '@toolway/environment';
import type { Page } from '@toolway/rest';
import { DataSource } from 'typeorm';
import { pageOfLog, type LogQuery } from '../log-query.ts';
import { storable } from '../storable.ts';
import { MissedSearchEntity } from './missed-search.entity.ts';

const FLUSH_MS = 5000;
const MAX_UNWRITTEN = 500;

/** What agents looked for and did not find, which tells an admin what the catalog lacks. */
@Injectable()
export class MissedSearches {
  private readonly unwritten: Omit<MissedSearchEntity, 'id'>[] = [];
  private readonly writes: WriteBehind;

  constructor(
    private readonly dataSource: DataSource,
    private readonly logger: Logger,
    database: Database,
  ) {
    this.writes = new WriteBehind(database, FLUSH_MS, () => this.write());
  }

  record({ name, user }: Principal, endpoint: string, query: string): void {
    if (this.unwritten.length >= MAX_UNWRITTEN) return;
    const username = user?.username ?? null;
    this.unwritten.push({ at: new Date(), principalName: storable(name), username, endpoint, query: storable(query) });
    this.writes.schedule();
  }

  async list(query: LogQuery): Promise<Page<object>> {
    await this.flush();
    const rows = this.dataSource.manager.createQueryBuilder(MissedSearchEntity, 'log');
    const page = await pageOfLog(rows, query, 'log.query');
    return { ...page, items: page.items.map(({ at, ...row }) => ({ ...row, at: at.toISOString() })) };
  }

  /** Never rejects. */
  flush(): Promise<void> {
    return this.writes.flush();
  }

  private async write(): Promise<void> {
    if (this.unwritten.length === 0) return;
    await this.dataSource.manager.insert(MissedSearchEntity, this.unwritten.splice(0)).catch((error: unknown) => {
      this.logger.warn({ cause: describeError(error) }, 'Cannot store the searches that found nothing');
    });
  }
}
