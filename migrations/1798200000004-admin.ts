import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Who may use the REST API, and what it shows of the hub's use. */
export class Admin1798200000004 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE servers ADD limits json NOT NULL DEFAULT '{}';
      ALTER TABLE users ADD limits json NOT NULL DEFAULT '{}';
      ALTER TABLE keys ADD limits json NOT NULL DEFAULT '{}', ADD token_prefix text, ADD previous json,
        ADD expires_at timestamptz;
      ALTER TABLE servers ALTER limits DROP DEFAULT;
      ALTER TABLE users ALTER limits DROP DEFAULT;
      ALTER TABLE keys ALTER limits DROP DEFAULT;

      ALTER TABLE audit_entries ALTER at TYPE timestamptz(3), ALTER revision DROP NOT NULL, ADD actor_token_name text, ADD changed json,
        ADD source text, ADD count integer NOT NULL DEFAULT 1;
      ALTER TABLE audit_entries ALTER count DROP DEFAULT;
      CREATE INDEX ON audit_entries (at, id);

      ALTER TABLE calls DROP CONSTRAINT calls_pkey, ALTER at TYPE timestamptz(3), ADD PRIMARY KEY (at, id),
        ADD request text, ADD response text;
      CREATE INDEX calls_not_ok_idx ON calls (at, id) WHERE outcome <> 'ok';

      CREATE TABLE teams (
        id uuid PRIMARY KEY,
        name text NOT NULL UNIQUE DEFERRABLE INITIALLY DEFERRED,
        description text NOT NULL,
        member_ids json NOT NULL,
        "grant" json NOT NULL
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

      CREATE TABLE quota_uses (
        day integer NOT NULL,
        subject_id uuid NOT NULL,
        calls integer NOT NULL,
        PRIMARY KEY (day, subject_id)
      );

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
    await runner.query(`
      DROP TABLE missed_searches, call_totals, quota_uses, last_uses, sign_ins, api_tokens, teams;
      DROP INDEX calls_not_ok_idx, audit_entries_at_id_idx;
      ALTER TABLE calls DROP CONSTRAINT calls_pkey, ADD PRIMARY KEY (id), DROP request, DROP response;
      ALTER TABLE audit_entries DROP actor_token_name, DROP changed, DROP source, DROP count;
      ALTER TABLE keys DROP limits, DROP token_prefix, DROP previous, DROP expires_at;
      ALTER TABLE users DROP limits;
      ALTER TABLE servers DROP limits;
    `);
  }
}
