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
        at timestamptz NOT NULL,
        revision integer NOT NULL,
        actor_kind text NOT NULL,
        actor_name text NOT NULL,
        action text NOT NULL,
        target_id text,
        target_name text NOT NULL,
        before json,
        after json
      );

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
        members json NOT NULL
      );

      CREATE TABLE users (
        id uuid PRIMARY KEY,
        username text NOT NULL UNIQUE DEFERRABLE INITIALLY DEFERRED,
        email text,
        password_hash text,
        role text NOT NULL,
        enabled boolean NOT NULL,
        "grant" json NOT NULL
      );

      CREATE TABLE keys (
        id uuid PRIMARY KEY,
        name text NOT NULL,
        token_hash text NOT NULL UNIQUE DEFERRABLE INITIALLY DEFERRED,
        enabled boolean NOT NULL,
        owner_id uuid REFERENCES users ON DELETE CASCADE,
        "grant" json NOT NULL
      );
      CREATE INDEX ON keys (owner_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE keys, users, groups, servers, settings, audit_entries, revision');
  }
}
