import { Injectable } from '@nestjs/common';
import { Database, LEASE_MS } from '@toolway/database';
import { Replicas } from './replicas.ts';

const TAKE = `
  INSERT INTO replica_claims AS claim SELECT name, $1, now() FROM unnest($2::text[]) AS name ORDER BY name
  ON CONFLICT (name) DO UPDATE SET replica_id = $1, at = now()
  WHERE claim.replica_id = $1 OR claim.at < now() - interval '5 minutes'
    OR NOT EXISTS (SELECT FROM replicas WHERE id = claim.replica_id AND seen_at > now() - interval '${LEASE_MS} ms')
  RETURNING name`;

/** In the order in which they are taken, or two replicas could wait for each other. */
const GIVE_UP = `
  DELETE FROM replica_claims WHERE name IN (
    SELECT name FROM replica_claims WHERE replica_id = $1 AND name = ANY($2) ORDER BY name FOR UPDATE)`;

/** Shares out work that any replica can do and none should repeat. A claim ends with its replica, or in five minutes. */
@Injectable()
export class Claims {
  constructor(
    private readonly database: Database,
    private readonly replicas: Replicas,
  ) {}

  /** Those of the names that no other replica holds. */
  async take(names: readonly string[]): Promise<Set<string>> {
    if (this.database.kind === 'embedded') return new Set(names);
    const rows = await this.database.dataSource.query<{ name: string }[]>(TAKE, [this.replicas.self.id, names]);
    return new Set(rows.map(({ name }) => name));
  }

  async giveUp(names: readonly string[]): Promise<void> {
    if (this.database.kind !== 'embedded')
      await this.database.dataSource.query(GIVE_UP, [this.replicas.self.id, names]);
  }
}
