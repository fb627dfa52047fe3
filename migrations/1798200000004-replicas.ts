import type { MigrationInterface, QueryRunner } from 'typeorm';

/** How replicas keep in step. Nothing here is worth keeping over a crash, and unlogged tables spare each message a flush. */
export class Replicas1798200000004 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE UNLOGGED TABLE replicas (
        id text PRIMARY KEY,
        name text NOT NULL,
        version text NOT NULL,
        started_at timestamptz NOT NULL,
        seen_at timestamptz NOT NULL,
        is_leaving boolean NOT NULL
      );

      CREATE UNLOGGED TABLE replica_messages (
        serial bigserial PRIMARY KEY,
        recipient text NOT NULL,
        at timestamptz NOT NULL,
        sealed text NOT NULL
      );
      CREATE INDEX ON replica_messages (recipient);

      CREATE UNLOGGED TABLE replica_claims (
        name text PRIMARY KEY,
        replica_id text NOT NULL,
        at timestamptz NOT NULL
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE replica_claims, replica_messages, replicas');
  }
}
