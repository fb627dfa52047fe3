import type { MigrationInterface, QueryRunner } from 'typeorm';

/** What the running hub learns: what servers offer, which sessions live, and who called what. */
export class DataPlane1798200000002 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE catalogs (
        server_id uuid PRIMARY KEY REFERENCES servers ON DELETE CASCADE,
        offer text NOT NULL
      );

      CREATE TABLE yielded_names (
        namespace text NOT NULL,
        claim text NOT NULL,
        PRIMARY KEY (namespace, claim)
      );

      CREATE TABLE sessions (
        id text PRIMARY KEY,
        expires_at timestamptz NOT NULL,
        state text,
        wishes json
      );

      CREATE TABLE calls (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        at timestamptz NOT NULL,
        duration_ms real NOT NULL,
        outcome text NOT NULL,
        principal_id text NOT NULL,
        principal_name text NOT NULL,
        username text,
        endpoint text NOT NULL,
        server_id uuid,
        server_name text,
        instance_id text,
        kind text NOT NULL,
        name text NOT NULL
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE calls, sessions, yielded_names, catalogs');
  }
}
