import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Review1798200000008 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE servers ADD review text NOT NULL DEFAULT 'accept';
      ALTER TABLE servers ALTER review DROP DEFAULT;
      ALTER TABLE groups ADD rules json NOT NULL DEFAULT '[]';
      ALTER TABLE groups ALTER rules DROP DEFAULT;
      CREATE TABLE versions (
        server_id uuid NOT NULL CONSTRAINT versions_server_id_fkey REFERENCES servers ON DELETE CASCADE,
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
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE versions;
      ALTER TABLE groups DROP rules;
      ALTER TABLE servers DROP review`);
  }
}
