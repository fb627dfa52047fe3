import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RevokedTokens1798200000005 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('CREATE TABLE revoked_tokens (token_hash text PRIMARY KEY)');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE revoked_tokens');
  }
}
