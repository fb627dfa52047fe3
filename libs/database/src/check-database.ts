import { existsSync } from 'node:fs';
import { clusterIn } from './embedded/cluster.ts';
import { openEmbedded } from './embedded/embedded-backend.ts';
import type { DatabaseOptions } from './open-database.ts';
import { openServer } from './server/server-backend.ts';

/**
 * Opens the database and closes it again, with nothing created or migrated. Resolves with its description, or fails
 * with the `StartupError` that a start would.
 */
export async function checkDatabase(options: Omit<DatabaseOptions, 'entities' | 'migrations'>): Promise<string> {
  const { environment, logger, url, urlSource = 'environment' } = options;
  const cluster = clusterIn(environment.dataDir);
  if (!url && !existsSync(cluster)) return `embedded PostgreSQL, which the first start creates in ${cluster}`;
  const backend = url
    ? await openServer(url, urlSource, environment, logger)
    : await openEmbedded(environment.dataDir, logger);
  await backend.close();
  return backend.description;
}
