import type { MigrationInterface, QueryRunner } from 'typeorm';

/** What admins define, and the audit of it. Names are unique at commit, so that one change may swap two. */
export class Configuration1798200000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE revision (
        singleton boolean PRIMARY KEY CHECK (singleton),
        value integer NOT NULL
      );
      INSERT INTO revision VALUES (true, 0);

      CREATE TABLE audit_entries (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        at timestamptz(3) NOT NULL,
        revision integer,
        actor_kind text NOT NULL,
        actor_name text NOT NULL,
        actor_token_name text,
        source text,
        action text NOT NULL,
        target_id text,
        target_name text NOT NULL,
        before json,
        after json,
        changed json,
        count integer NOT NULL
      );
      CREATE INDEX ON audit_entries (at, id);

      CREATE TABLE settings (
        key text PRIMARY KEY,
        value text NOT NULL
      );

      CREATE TABLE servers (
        id uuid PRIMARY KEY,
        name text NOT NULL UNIQUE DEFERRABLE INITIALLY DEFERRED,
        description text NOT NULL,
        enabled boolean NOT NULL,
        tags json NOT NULL,
        connection text NOT NULL,
        instances text NOT NULL,
        instance_selection_strategy text NOT NULL,
        start_on_demand boolean NOT NULL,
        idle_timeout_ms integer NOT NULL,
        isolation text NOT NULL,
        max_isolated integer NOT NULL,
        per_user json,
        review text NOT NULL,
        limits json NOT NULL,
        options json NOT NULL,
        tools json NOT NULL,
        prompts json NOT NULL,
        resources json NOT NULL,
        pinned_tools json NOT NULL
      );

      CREATE TABLE groups (
        id text PRIMARY KEY,
        name text NOT NULL UNIQUE DEFERRABLE INITIALLY DEFERRED,
        description text NOT NULL,
        mode text NOT NULL,
        members json NOT NULL,
        rules json NOT NULL
      );

      CREATE TABLE applied_file (
        singleton boolean PRIMARY KEY CHECK (singleton),
        path text NOT NULL,
        content text NOT NULL
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE applied_file, groups, servers, settings, audit_entries, revision');
  }
}
