// With no hub to ask, the command opens the database that a start would.
import 'reflect-metadata';
import { existsSync } from 'node:fs';
import type { Actor } from '@toolway/access';
import { nothingIn, OperationError } from '@toolway/backup';
import { AuditEntryEntity, RevisionEntity } from '@toolway/changes';
import { clusterIn, connectToDatabase, type Connection, type DatabaseOptions } from '@toolway/database';
import {
  createLogger,
  describeError,
  prepareDataDirectory,
  StartupError,
  type Environment,
} from '@toolway/environment';
import { MIGRATIONS } from '../../../../migrations/index.ts';
import { CommandError } from '../failure.ts';

export const LOCAL_ADMIN: Actor = { kind: 'local', name: 'local admin' };

async function urlInConfigFile(environment: Environment): Promise<string> {
  const { databaseUrlIn, locateConfigFile, readConfigFile } = await import('@toolway/config-files');
  const location = await locateConfigFile(environment);
  const file = location && (await readConfigFile(location, environment));
  if (file?.named && !file.content) throw new CommandError(file.error ?? `Cannot read ${file.path}.`);
  if (file) prepareDataDirectory(environment);
  return databaseUrlIn(file, environment);
}

export async function databaseOf(environment: Environment): Promise<DatabaseOptions> {
  return {
    environment,
    logger: createLogger(environment, { write: () => undefined }),
    url: environment.databaseUrl ?? (await urlInConfigFile(environment)),
    urlSource: environment.databaseUrl ? 'environment' : 'file',
    entities: [AuditEntryEntity, RevisionEntity],
    migrations: MIGRATIONS,
  };
}

/** As `databaseOf`, for work that must not create one. */
export async function existingDatabaseOf(environment: Environment): Promise<DatabaseOptions> {
  const options = await databaseOf(environment);
  const cluster = clusterIn(environment.dataDir);
  if (!options.url && !existsSync(cluster)) throw nothingIn(`embedded PostgreSQL in ${cluster}`);
  return options;
}

export async function connected<Result>(
  options: DatabaseOptions,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const connection = await connectToDatabase(options);
  try {
    return await work(connection);
  } finally {
    await connection.close();
  }
}

/** For `catch`. `deed` completes "Cannot…", and `outcome` is said after any cause. */
export const failTo =
  (deed: string, outcome = '') =>
  (error: unknown): never => {
    if (error instanceof CommandError || error instanceof StartupError) throw error;
    const cause = error instanceof OperationError ? error.message : `Cannot ${deed}: ${describeError(error)}.`;
    throw new CommandError(`${cause} ${outcome}`.trim());
  };
