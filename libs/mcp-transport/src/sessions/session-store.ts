import { Injectable } from '@nestjs/common';
import { DataSource, LessThan } from 'typeorm';
import type { SessionFacts } from './session-ids.ts';
import { SessionEntity } from './session.entity.ts';

/** Lets a session outlive the process that opened it. No call on a session that is in memory waits for this. */
@Injectable()
export class SessionStore {
  constructor(private readonly dataSource: DataSource) {}

  /** When the session expires; in the past for one that has been ended. */
  async expiryOf({ label, firstExpiry }: SessionFacts): Promise<number> {
    const row = await this.dataSource.manager.findOneBy(SessionEntity, { id: label });
    return row?.state === 'ended' ? 0 : Math.max(firstExpiry, row?.expiresAt.getTime() ?? 0);
  }

  /** Takes expiries by label, and resolves with the labels of sessions that were ended on another replica. */
  async extend(expiries: ReadonlyMap<string, number>): Promise<Set<string>> {
    if (expiries.size === 0) return new Set();
    const rows = await this.dataSource.query<Pick<SessionEntity, 'id' | 'state'>[]>(
      `INSERT INTO sessions (id, expires_at)
       SELECT id, to_timestamp(ms / 1000) FROM unnest($1::text[], $2::float8[]) AS used (id, ms) ORDER BY id
       ON CONFLICT (id) DO UPDATE SET expires_at = greatest(sessions.expires_at, excluded.expires_at)
       RETURNING id, state`,
      [[...expiries.keys()], [...expiries.values()]],
    );
    return new Set(rows.filter(({ state }) => state === 'ended').map(({ id }) => id));
  }

  async markEnded(label: string, until: number): Promise<void> {
    await this.dataSource.manager.upsert(SessionEntity, { id: label, expiresAt: new Date(until), state: 'ended' }, [
      'id',
    ]);
  }

  async removeExpired(): Promise<void> {
    await this.dataSource.manager.delete(SessionEntity, { expiresAt: LessThan(new Date()) });
  }
}
