import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { FirstRunService, type FirstCredentials } from '@toolway/auth';
import {
  addressIn,
  ConfigWatcher,
  databaseUrlIn,
  locateConfigFile,
  readConfigFile,
  type ApplyResult,
} from '@toolway/config-files';
import { openDatabase } from '@toolway/database';
import { prepareDataDirectory, type Environment, type Logger } from '@toolway/environment';
import { MIGRATIONS } from '../../../migrations/index.ts';
import { createApp, type Instantiate } from './create-app.ts';
import { ENTITIES } from './entities.ts';
import { LifeCycle } from './life-cycle.ts';
import { checkAddress, listen } from './listen.ts';
import { LocalSocket } from './local-socket.ts';

export interface Hub {
  readonly app: NestFastifyApplication;
  /** Where this machine reaches it. */
  readonly url: string;
  /** Nothing when there is no config file. */
  readonly config: ApplyResult | undefined;
  /** Only on the first run. */
  readonly credentials: FirstCredentials | undefined;
  stop(): Promise<void>;
}

export interface HubOptions {
  environment: Environment;
  logger: Logger;
  /** Someone is there to read the first key. */
  hasTerminal: boolean;
  instantiate?: Instantiate;
}

/** Resolves once the hub listens, with its servers still starting. A start that fails leaves nothing open. */
export async function startHub({ environment: given, logger, hasTerminal, instantiate }: HubOptions): Promise<Hub> {
  const location = await locateConfigFile(given);
  const file = location && (await readConfigFile(location, given));
  const environment = given.withAddress(await addressIn(file, given));
  await checkAddress(environment);
  prepareDataDirectory(environment);
  const database = await openDatabase({
    environment,
    logger,
    url: environment.databaseUrl ?? (await databaseUrlIn(file, environment)),
    urlSource: environment.databaseUrl ? 'environment' : 'file',
    entities: ENTITIES,
    migrations: MIGRATIONS,
  });

  let app: NestFastifyApplication | undefined;
  let stopped: Promise<void> | undefined;
  const stop = async (): Promise<void> => {
    try {
      await app?.get(LifeCycle).stop();
      app?.get(LocalSocket).close();
      await app?.close();
    } finally {
      await database.close();
    }
  };

  try {
    app = await createApp(environment, logger, database, instantiate);
    await app.get(LifeCycle).load();
    const config = await app.get(ConfigWatcher).load(file);
    const url = await listen(app, environment);
    app.get(LifeCycle).run();
    // After all that is likely to fail, since the credentials can be shown only once.
    const credentials = await app.get(FirstRunService).setUp({ hasTerminal });
    app.get(LifeCycle).declareReady();
    await app.get(LocalSocket).open(url);
    logger.info({ url, database: database.description }, 'Hub started');
    return { app, url, config, credentials, stop: () => (stopped ??= stop()) };
  } catch (error) {
    await stop();
    throw error;
  }
}
