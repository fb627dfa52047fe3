import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * What servers offer, and what the hub has made of it. `vector` has no length, so it holds any model's vectors, and no
 * index, since ranking is done in memory.
 */
export class Catalog1798200000002 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE catalogs (
        server_id uuid NOT NULL REFERENCES servers ON DELETE CASCADE,
        position integer NOT NULL,
        part text NOT NULL,
        PRIMARY KEY (server_id, position)
      );

      CREATE TABLE yielded_names (
        namespace text NOT NULL,
        claim text NOT NULL,
        PRIMARY KEY (namespace, claim)
      );

      CREATE TABLE versions (
        server_id uuid NOT NULL REFERENCES servers ON DELETE CASCADE,
        print text NOT NULL,
        kind text NOT NULL,
        name text NOT NULL,
        text text NOT NULL,
        state text NOT NULL,
        is_current boolean NOT NULL,
        seen_at timestamptz NOT NULL,
        decided_by text,
        decided_at timestamptz,
        PRIMARY KEY (server_id, print)
      );

      CREATE TABLE vectors (
        model text NOT NULL,
        text_hash bytea NOT NULL,
        vector vector NOT NULL,
        used_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (model, text_hash)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE vectors, versions, yielded_names, catalogs');
  }
}
