import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Who may use the hub, and the credentials with which it uses servers. */
export class Access1798200000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE users (
        id uuid PRIMARY KEY,
        username text NOT NULL UNIQUE DEFERRABLE INITIALLY DEFERRED,
        email text,
        password_hash text,
        identity json,
        role text NOT NULL,
        enabled boolean NOT NULL,
        "grant" json NOT NULL,
        limits json NOT NULL
      );

      CREATE TABLE teams (
        id uuid PRIMARY KEY,
        name text NOT NULL UNIQUE DEFERRABLE INITIALLY DEFERRED,
        description text NOT NULL,
        member_ids json NOT NULL,
        provider_groups json NOT NULL,
        "grant" json NOT NULL
      );

      CREATE TABLE keys (
        id uuid PRIMARY KEY,
        name text NOT NULL,
        token_hash text NOT NULL UNIQUE DEFERRABLE INITIALLY DEFERRED,
        token_prefix text,
        previous json,
        enabled boolean NOT NULL,
        expires_at timestamptz,
        owner_id uuid REFERENCES users ON DELETE CASCADE,
        "grant" json NOT NULL,
        limits json NOT NULL
      );
      CREATE INDEX ON keys (owner_id);

      CREATE TABLE revoked_tokens (
        token_hash text PRIMARY KEY
      );

      CREATE TABLE api_tokens (
        id uuid PRIMARY KEY,
        name text NOT NULL,
        token_hash text NOT NULL UNIQUE,
        token_prefix text NOT NULL,
        owner_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        role text NOT NULL,
        expires_at timestamptz NOT NULL
      );
      CREATE INDEX ON api_tokens (owner_id);

      CREATE TABLE sign_ins (
        id_hash text PRIMARY KEY,
        refresh_hash text NOT NULL,
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        expires_at timestamptz NOT NULL
      );
      CREATE INDEX ON sign_ins (user_id);

      CREATE TABLE last_uses (
        id uuid PRIMARY KEY,
        at timestamptz NOT NULL
      );

      CREATE TABLE oauth_clients (
        id text PRIMARY KEY,
        name text NOT NULL,
        is_preset boolean NOT NULL,
        sealed text NOT NULL,
        created_at timestamptz NOT NULL
      );

      CREATE TABLE authorizations (
        id uuid PRIMARY KEY,
        grant_hash text NOT NULL UNIQUE,
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        client_id text NOT NULL,
        client_name text NOT NULL,
        resource text NOT NULL,
        endpoint_id text NOT NULL,
        created_at timestamptz NOT NULL,
        expires_at timestamptz NOT NULL
      );

      CREATE TABLE oauth_records (
        kind text NOT NULL,
        id_hash text NOT NULL,
        owner text,
        sealed text NOT NULL,
        used_at timestamptz,
        expires_at timestamptz,
        PRIMARY KEY (kind, id_hash)
      );
      CREATE INDEX ON oauth_records (owner);

      CREATE TABLE credentials (
        id uuid PRIMARY KEY,
        server_id uuid NOT NULL REFERENCES servers ON DELETE CASCADE,
        user_id uuid REFERENCES users ON DELETE CASCADE,
        destination text NOT NULL,
        sealed_values text NOT NULL,
        grant_id uuid,
        sealed_grant text,
        changed_at timestamptz NOT NULL
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE credentials, oauth_records, authorizations, oauth_clients, last_uses, sign_ins, api_tokens,
        revoked_tokens, keys, teams, users
    `);
  }
}
