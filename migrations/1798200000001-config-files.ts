import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ConfigFiles1798200000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE applied_file (
        singleton boolean PRIMARY KEY CHECK (singleton),
        path text NOT NULL,
        content text NOT NULL
      )
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE applied_file');
  }
}
