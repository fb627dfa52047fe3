import { Injectable } from '@nestjs/common';
import { DataSource, LessThan } from 'typeorm';
import type { SessionFacts } from './session-ids.ts';
import { SessionEntity, type Wishes } from './session.entity.ts';

export interface SessionUpdate {
  readonly expiry: number;
  /** Where they have changed. */
  readonly wishes: Wishes | undefined;
}

/** Lets a session outlive the process that opened it. No call on a session that is in memory waits for this. */
@Injectable()
export class SessionStore {
  constructor(private readonly dataSource: DataSource) {}

  /** The expiry is in the past for a session that has been ended. */
  async read({ label, firstExpiry }: SessionFacts): Promise<{ expiry: number; wishes: Wishes | undefined }> {
    const row = await this.dataSource.manager.findOneBy(SessionEntity, { id: label });
    const expiry = row?.state === 'ended' ? 0 : Math.max(firstExpiry, row?.expiresAt.getTime() ?? 0);
    return { expiry, wishes: row?.wishes ?? undefined };
  }

  /** Takes updates by label, and resolves with the labels of sessions that were ended on another replica. */
  async extend(updates: ReadonlyMap<string, SessionUpdate>): Promise<Set<string>> {
    if (updates.size === 0) return new Set();
    const values = [...updates.values()];
    const rows = await this.dataSource.query<Pick<SessionEntity, 'id' | 'state'>[]>(
      `INSERT INTO sessions (id, expires_at, wishes)
       SELECT id, to_timestamp(ms / 1000), wishes::json
       FROM unnest($1::text[], $2::float8[], $3::text[]) AS used (id, ms, wishes) ORDER BY id
       ON CONFLICT (id) DO UPDATE SET expires_at = greatest(sessions.expires_at, excluded.expires_at),
                                      wishes = coalesce(excluded.wishes, sessions.wishes)
       RETURNING id, state`,
      [
        [...updates.keys()],
        values.map(({ expiry }) => expiry),
        values.map(({ wishes }) => wishes && JSON.stringify(wishes)),
      ],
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
