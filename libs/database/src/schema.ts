import { StartupError } from '@toolway/environment';
import pg from 'pg';
import { QueryFailedError, type EntityManager } from 'typeorm';

export const SCHEMA = 'toolway';

/** Our schema comes first, so nothing beside the extension can shadow a table of ours or receive a new one. */
export const SET_SEARCH_PATH = `
  SELECT set_config('search_path', concat_ws(', ', '${SCHEMA}',
    (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector')), false)`;

const INSUFFICIENT_PRIVILEGE = '42501';

/** Role, database and schema names come quoted for SQL. */
interface Situation {
  role: string;
  database: string;
  /** Null where the schema does not exist. */
  mayUseSchema: boolean | null;
  vectorSchema: string | null;
  mayUseVector: boolean | null;
  vectorIsInstalled: boolean;
  hasPublic: boolean;
}

/** Creates the schema and the `vector` extension where they are missing, or says what an administrator must run. */
export async function ensureSchema(manager: EntityManager): Promise<void> {
  const [found] = await manager.query<[Situation]>(`
    SELECT quote_ident(current_user) AS role, quote_ident(current_database()) AS database,
      has_schema_privilege(ours, 'USAGE') AND has_schema_privilege(ours, 'CREATE') AS "mayUseSchema",
      extnamespace::regnamespace::text AS "vectorSchema",
      has_schema_privilege(extnamespace, 'USAGE') AS "mayUseVector",
      EXISTS (SELECT FROM pg_available_extensions WHERE name = 'vector') AS "vectorIsInstalled",
      to_regnamespace('public') IS NOT NULL AS "hasPublic"
    FROM to_regnamespace('${SCHEMA}') AS ours LEFT JOIN pg_extension ON extname = 'vector'`);
  const { role, database } = found;
  const refusal = (problem: string, sql: string) =>
    new StartupError(`${problem} As a superuser, run this in the database ${database}: ${sql};`);
  const create = async (sql: string, ifForbidden: StartupError) => {
    try {
      await manager.query(sql);
    } catch (error) {
      const cause: unknown = error instanceof QueryFailedError && error.driverError;
      throw cause instanceof pg.DatabaseError && cause.code === INSUFFICIENT_PRIVILEGE ? ifForbidden : error;
    }
  };

  if (found.mayUseSchema === null) {
    await create(
      `CREATE SCHEMA ${SCHEMA}`,
      refusal(`The role ${role} may not create the schema ${SCHEMA}.`, `CREATE SCHEMA ${SCHEMA} AUTHORIZATION ${role}`),
    );
  } else if (!found.mayUseSchema) {
    throw refusal(
      `The role ${role} may not use the schema ${SCHEMA}.`,
      `GRANT USAGE, CREATE ON SCHEMA ${SCHEMA} TO ${role}`,
    );
  }

  if (found.vectorSchema === null) {
    if (!found.vectorIsInstalled) {
      throw refusal(
        'The vector extension is not installed on the database server. Install pgvector there (https://github.com/pgvector/pgvector).',
        'CREATE EXTENSION vector',
      );
    }
    // A database holds an extension once, so it goes where other programs will look for it too.
    await create(
      `CREATE EXTENSION vector SCHEMA ${found.hasPublic ? 'public' : SCHEMA}`,
      refusal(`The role ${role} is not permitted to create the vector extension.`, 'CREATE EXTENSION vector'),
    );
  } else if (!found.mayUseVector) {
    throw refusal(
      `The role ${role} may not use the schema ${found.vectorSchema}, which holds the vector extension.`,
      `GRANT USAGE ON SCHEMA ${found.vectorSchema} TO ${role}`,
    );
  }
  await manager.query(SET_SEARCH_PATH);
}
