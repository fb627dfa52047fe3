import { describeError, StartupError, type Environment, type Logger } from '@toolway/environment';
import pg from 'pg';
import { DataSource, type DataSourceOptions } from 'typeorm';
import type { Backend } from './backend.ts';
import { Database, disconnect } from './database.ts';
import { openEmbedded } from './embedded/embedded-backend.ts';
import { scheduleMaintenance } from './embedded/maintenance.ts';
import { prepare } from './prepare.ts';
import { presenceSetup } from './presence.ts';
import { SCHEMA, SET_SEARCH_PATH } from './schema.ts';
import { openServer, type UrlSource } from './server/server-backend.ts';

export interface DatabaseOptions {
  environment: Environment;
  logger: Logger;
  /** If it is missing or empty, the embedded database in the data directory is used. */
  url?: string | undefined;
  urlSource?: UrlSource | undefined;
  entities: DataSourceOptions['entities'];
  migrations: DataSourceOptions['migrations'];
}

/** A database as it is found, with nothing created, migrated or checked. */
export interface Connection extends Pick<Backend, 'kind' | 'description'> {
  readonly dataSource: DataSource;
  close(): Promise<void>;
}

async function connect<Result>(
  options: DatabaseOptions,
  finish: (dataSource: DataSource, backend: Backend) => Result | Promise<Result>,
): Promise<Result> {
  const { environment, logger, url, urlSource = 'environment' } = options;
  const backend = url
    ? await openServer(url, urlSource, environment, logger)
    : await openEmbedded(environment.dataDir, logger);
  const dataSource = createDataSource(backend, options);
  try {
    return await finish(await dataSource.initialize(), backend);
  } catch (error) {
    await disconnect(backend, dataSource);
    if (error instanceof StartupError) throw error;
    throw new StartupError(
      `Cannot prepare the database (${backend.description}): ${describeError(error)}. Nothing in it was changed; remove the cause and start again.`,
    );
  }
}

/** Connects, migrates and checks the secret key. Fails with a `StartupError`, and then leaves nothing open. */
export function openDatabase(options: DatabaseOptions): Promise<Database> {
  const { environment, logger } = options;
  return connect(options, async (dataSource, backend) => {
    const keyring = await prepare(dataSource, environment);
    if (keyring.isRotationDue) {
      logger.warn('The previous secret key is in force. When every replica has both, run `toolway secret-key rotate`');
    }
    const reserved = await reserve(dataSource, backend);
    const stopMaintenance = backend.kind === 'embedded' ? scheduleMaintenance(dataSource, logger) : undefined;
    return new Database(dataSource, reserved, keyring, backend, stopMaintenance);
  });
}

export const connectToDatabase = (options: DatabaseOptions): Promise<Connection> =>
  connect(options, (dataSource, backend) => ({
    dataSource,
    kind: backend.kind,
    description: backend.description,
    close: () => disconnect(backend, dataSource),
  }));

async function reserve(dataSource: DataSource, { reservedConnections: max }: Backend): Promise<DataSource> {
  const { options } = dataSource;
  return max
    ? new DataSource({ ...options, extra: { ...(options.extra as pg.PoolConfig), max } }).initialize()
    : dataSource;
}

function createDataSource(backend: Backend, options: DatabaseOptions): DataSource {
  const { environment, entities, migrations, logger } = options;
  const sessionSetup = [SET_SEARCH_PATH, ...presenceSetup(environment), ...backend.sessionSetup].join(';');
  return new DataSource({
    type: 'postgres',
    driver: pg,
    // pg-native would bypass our streams and TLS settings.
    nativeDriver: false,
    schema: SCHEMA,
    entities,
    migrations,
    installExtensions: false,
    // TypeORM's default logger prints a failed migration to stdout even with logging off; this one is silent.
    logger: 'debug',
    poolErrorHandler: (error: unknown) => logger.warn({ cause: describeError(error) }, 'Lost a database connection'),
    extra: { ...backend.poolConfig, onConnect: (client: pg.ClientBase) => client.query(sessionSetup) },
  });
}
