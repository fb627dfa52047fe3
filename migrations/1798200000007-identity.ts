import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Identity1798200000007 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE users ADD identity json;
      ALTER TABLE teams ADD provider_groups json NOT NULL DEFAULT '[]';
      ALTER TABLE teams ALTER provider_groups DROP DEFAULT;
      ALTER TABLE servers ADD per_user json;
      CREATE TABLE oauth_records (
        kind text NOT NULL,
        id_hash text NOT NULL,
        owner text,
        sealed text NOT NULL,
        used_at timestamptz,
        expires_at timestamptz,
        PRIMARY KEY (kind, id_hash)
      );
      CREATE INDEX oauth_records_by_owner ON oauth_records (owner);
      CREATE TABLE oauth_clients (
        id text PRIMARY KEY,
        name text NOT NULL,
        is_preset boolean NOT NULL,
        sealed text NOT NULL,
        created_at timestamptz NOT NULL
      );
      CREATE TABLE authorizations (
        id uuid PRIMARY KEY,
        grant_hash text NOT NULL CONSTRAINT authorizations_grant_hash_key UNIQUE,
        user_id uuid NOT NULL CONSTRAINT authorizations_user_id_fkey REFERENCES users ON DELETE CASCADE,
        client_id text NOT NULL,
        client_name text NOT NULL,
        resource text NOT NULL,
        endpoint_id text NOT NULL,
        created_at timestamptz NOT NULL,
        expires_at timestamptz NOT NULL
      );
      CREATE TABLE credentials (
        id uuid PRIMARY KEY,
        server_id uuid NOT NULL CONSTRAINT credentials_server_id_fkey REFERENCES servers ON DELETE CASCADE,
        user_id uuid CONSTRAINT credentials_user_id_fkey REFERENCES users ON DELETE CASCADE,
        destination text NOT NULL,
        sealed_values text NOT NULL,
        grant_id uuid,
        sealed_grant text,
        changed_at timestamptz NOT NULL
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE credentials, authorizations, oauth_clients, oauth_records;
      ALTER TABLE servers DROP per_user;
      ALTER TABLE teams DROP provider_groups;
      ALTER TABLE users DROP identity`);
  }
}
