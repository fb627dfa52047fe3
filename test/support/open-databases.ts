import { setTimeout as sleep } from 'node:timers/promises';
import { openDatabase } from '@toolway/database';
import { createLogger, Environment, StartupError } from '@toolway/environment';
import { prepareStorage, TEST_DATABASE_URL } from './database.ts';

export const describeOnServer = TEST_DATABASE_URL ? describe : describe.skip;
/** Skipped on a server, so `.ci/run` must name the file in its pass on the embedded database. */
export const describeOnEmbedded = TEST_DATABASE_URL ? describe.skip : describe;

/** Opens storage and databases, and releases them in the given hook: `afterEach` or `afterAll`. */
export function useDatabases(hook = afterEach) {
  const releases = [];
  const log = [];
  const logger = createLogger(new Environment({}, {}), { write: (line) => log.push(JSON.parse(line)) });
  hook(async () => {
    for (const release of releases.splice(0).reverse()) await release();
    log.length = 0;
  });

  return {
    logger,
    log,
    defer: (release) => void releases.push(release),
    async storage(preparing = prepareStorage()) {
      const storage = await preparing;
      releases.push(storage.dispose);
      return storage;
    },
    async open({ dataDir, variables: ofStorage }, { variables = {}, ...options } = {}) {
      const environment = new Environment({ dataDir }, { ...ofStorage, ...variables });
      const url = environment.databaseUrl;
      const database = await openDatabase({ environment, logger, url, entities: [], migrations: [], ...options });
      releases.push(() => database.close());
      return database;
    },
  };
}

/** The one line that a user is shown when the start is refused. */
export async function refusalOf(opening) {
  const error = await opening.then(
    () => undefined,
    (error) => error,
  );
  expect(error).toBeInstanceOf(StartupError);
  expect(error.message).not.toContain('\n');
  return error.message;
}

export async function until(condition) {
  const deadline = performance.now() + 45_000;
  while (!(await condition())) {
    if (performance.now() > deadline) throw new Error(`Never true: ${condition}`);
    await sleep(20);
  }
}
