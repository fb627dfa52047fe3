import type { MigrationInterface, QueryRunner } from 'typeorm';

/** What clients do: their sessions, calls and searches. A log's times are whole milliseconds, as its cursors are. */
export class Traffic1798200000003 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE sessions (
        id text PRIMARY KEY,
        expires_at timestamptz NOT NULL,
        state text,
        wishes json
      );

      CREATE TABLE calls (
        id bigint GENERATED ALWAYS AS IDENTITY,
        at timestamptz(3) NOT NULL,
        duration_ms real NOT NULL,
        outcome text NOT NULL,
        error_code integer,
        principal_id text NOT NULL,
        principal_name text NOT NULL,
        username text,
        endpoint text NOT NULL,
        server_id uuid,
        server_name text,
        instance_id text,
        kind text NOT NULL,
        name text NOT NULL,
        request text,
        response text,
        PRIMARY KEY (at, id)
      );
      CREATE INDEX calls_not_ok_idx ON calls (at, id) WHERE outcome <> 'ok';

      CREATE TABLE call_totals (
        span text NOT NULL,
        dimension text NOT NULL,
        at timestamptz NOT NULL,
        subject text NOT NULL,
        name text NOT NULL,
        calls integer NOT NULL,
        errors integer NOT NULL,
        timed integer NOT NULL,
        total_ms double precision NOT NULL,
        histogram integer[],
        tokens_saved bigint NOT NULL,
        PRIMARY KEY (span, dimension, at, subject)
      );

      CREATE TABLE quota_uses (
        day integer NOT NULL,
        subject_id uuid NOT NULL,
        calls integer NOT NULL,
        PRIMARY KEY (day, subject_id)
      );

      CREATE TABLE missed_searches (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        at timestamptz(3) NOT NULL,
        principal_name text NOT NULL,
        username text,
        endpoint text NOT NULL,
        query text NOT NULL
      );
      CREATE INDEX ON missed_searches (at, id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE missed_searches, quota_uses, call_totals, calls, sessions');
  }
}
