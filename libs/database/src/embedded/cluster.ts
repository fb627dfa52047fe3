import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { flushDirectory, flushFile } from '../flush.ts';
import { Engine } from './engine.ts';

const VERSION_FILE = 'PGLITE_VERSION';

const manifest = createRequire(import.meta.url)('toolway/package.json') as {
  dependencies: { '@electric-sql/pglite': string };
};

/** PGlite's major and minor version. Files written by one do not open under another. */
export const ENGINE_VERSION = manifest.dependencies['@electric-sql/pglite'].split('.', 2).join('.');

/** Where a data directory keeps PostgreSQL's files. */
export const clusterIn = (dataDir: string): string => join(dataDir, 'postgres');

export async function engineVersionOf(cluster: string): Promise<string> {
  return (await readFile(join(cluster, VERSION_FILE), 'utf8')).trim();
}

/** A half-made cluster never opens, so it gets its name only when it is whole and on disk. */
export async function createCluster(cluster: string): Promise<void> {
  const draft = `${cluster}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });

  const engine = new Engine(draft);
  await engine.start();
  if (!(await engine.stop())) throw new Error('the new database did not shut down cleanly');
  await writeFile(join(draft, VERSION_FILE), `${ENGINE_VERSION}\n`);

  await flushTree(draft);
  await rename(draft, cluster);
  await flushDirectory(dirname(cluster));
}

async function flushTree(directory: string): Promise<void> {
  for (const entry of await readdir(directory, { withFileTypes: true })) {
    await (entry.isDirectory() ? flushTree : flushFile)(join(directory, entry.name));
  }
  await flushDirectory(directory);
}
