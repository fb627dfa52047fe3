import type { MigrationInterface, QueryRunner } from 'typeorm';

/** The column has no length, so it holds any model's vectors. Ranking is done in memory, so it has no index. */
export class Vectors1798200000003 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE vectors (
        model text NOT NULL,
        text_hash bytea NOT NULL,
        vector vector NOT NULL,
        used_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (model, text_hash)
      )
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE vectors');
  }
}
