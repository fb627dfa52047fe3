import { Injectable } from '@nestjs/common';
import { hashToken } from '@toolway/auth';
import { Secrets } from '@toolway/database';
import { Chores } from '@toolway/replicas';
import { DataSource, IsNull, LessThan, type Repository } from 'typeorm';
import { OAuthRecordEntity } from './record.entity.ts';

const SWEEP_MS = 600_000;

const TRIM = `
  DELETE FROM oauth_records WHERE (kind, id_hash) IN (
    SELECT kind, id_hash FROM oauth_records WHERE owner = $1 ORDER BY used_at DESC NULLS FIRST, expires_at DESC OFFSET $2)`;

/** What OAuth flows keep between their steps, which may come to different replicas: codes, tokens and requests. */
@Injectable()
export class Records {
  constructor(
    private readonly dataSource: DataSource,
    private readonly secrets: Secrets,
    chores: Chores,
  ) {
    chores.add('remove expired OAuth records', SWEEP_MS, () => this.rows.delete({ expiresAt: LessThan(new Date()) }));
  }

  private get rows(): Repository<OAuthRecordEntity> {
    return this.dataSource.getRepository(OAuthRecordEntity);
  }

  async put(
    kind: string,
    id: string,
    value: object,
    { lifetimeMs, owner }: { lifetimeMs?: number; owner?: string | undefined },
  ): Promise<void> {
    const expiresAt = lifetimeMs === undefined ? null : new Date(Date.now() + lifetimeMs);
    const sealed = this.secrets.seal(JSON.stringify(value));
    const row = { kind, idHash: hashToken(id), owner: owner ?? null, sealed, usedAt: null, expiresAt };
    await this.rows.upsert(row, ['kind', 'idHash']);
  }

  /** It counts as unused for `graceMs` after its first use. */
  async find(kind: string, id: string, graceMs = 0): Promise<{ value: unknown; isUsed: boolean } | undefined> {
    const row = await this.rows.findOneBy({ kind, idHash: hashToken(id) });
    if (!row || (row.expiresAt && row.expiresAt < new Date())) return undefined;
    return {
      value: JSON.parse(this.secrets.open(row.sealed)),
      isUsed: row.usedAt !== null && (graceMs === 0 || row.usedAt.getTime() + graceMs <= Date.now()),
    };
  }

  /** True for only one of those who ask, however many ask at once. */
  async use(kind: string, id: string): Promise<boolean> {
    const { affected } = await this.rows.update(
      { kind, idHash: hashToken(id), usedAt: IsNull() },
      { usedAt: new Date() },
    );
    return affected === 1;
  }

  async remove(kind: string, id: string): Promise<void> {
    await this.rows.delete({ kind, idHash: hashToken(id) });
  }

  /** Leaves an owner the newest ones. */
  async trim(owner: string, kept: number): Promise<void> {
    await this.dataSource.query(TRIM, [owner, kept]);
  }
}
