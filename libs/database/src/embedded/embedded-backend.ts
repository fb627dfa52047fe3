import { existsSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { describeError, guardWasmThreads, StartupError, type Logger } from '@toolway/environment';
import type { Backend } from '../backend.ts';
import { isDiskFull } from '../disk-full.ts';
import { clusterIn, createCluster, ENGINE_VERSION, engineVersionOf } from './cluster.ts';
import { lockDirectory } from './directory-lock.ts';
import { Engine } from './engine.ts';

/** How long a query may wait for its turn on the one connection. */
const QUEUE_MS = 60_000;

export async function openEmbedded(dataDir: string, logger: Logger): Promise<Backend> {
  guardWasmThreads();
  const cluster = clusterIn(dataDir);
  const engine = new Engine(cluster, (error) => logger.error(`${error.message}. It starts again when it is needed.`));
  let lock: FileHandle | undefined;
  try {
    lock = await lockDirectory(dataDir);
    await ensureCluster(cluster, logger);
    await engine.start();
  } catch (error) {
    await lock?.close();
    if (error instanceof StartupError) throw error;
    if (isDiskFull(error)) {
      throw new StartupError(
        `Cannot open the embedded database in ${cluster}: the disk is full. Free 100 MB or more, but delete nothing in that folder, and try again.`,
      );
    }
    throw new StartupError(
      `Cannot open the embedded database in ${cluster} (${describeError(error)}). Check that the files are yours; if they are damaged, move that folder away and run \`toolway restore\` with a backup. DATABASE_URL selects a PostgreSQL server instead.`,
    );
  }

  return {
    kind: 'embedded',
    description: `embedded PostgreSQL in ${cluster}`,
    poolConfig: {
      stream: () => engine.connect(),
      max: 1,
      idleTimeoutMillis: 0,
      connectionTimeoutMillis: QUEUE_MS,
      // Spelled out, or `pg` would take them from PG* variables that are meant for some server.
      user: 'postgres',
      database: 'postgres',
      ssl: false,
      sslnegotiation: 'postgres',
    },
    sessionSetup: [],
    listen() {},
    async close() {
      await engine.stop();
      await lock.close();
    },
  };
}

async function ensureCluster(cluster: string, logger: Logger): Promise<void> {
  if (!existsSync(cluster)) {
    logger.info('Creating the embedded database, which takes a few seconds');
    await createCluster(cluster);
  }
  const version = await engineVersionOf(cluster);
  if (version !== ENGINE_VERSION) {
    throw new StartupError(
      `The embedded database in ${cluster} was written by PGlite ${version}, and this release has PGlite ${ENGINE_VERSION}. Nothing was changed. Run the Toolway release that wrote it, or move that folder away and run \`toolway restore\` with a backup.`,
    );
  }
}
