import { randomBytes } from 'node:crypto';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { clusterIn } from '../../libs/database/src/embedded/cluster.ts';
import { EMPTY_CLUSTER } from './global-setup.ts';

export interface Storage {
  dataDir: string;
  /** What a hub's environment needs in order to use this storage. */
  variables: Record<string, string>;
  dispose(): Promise<void>;
}

/** A role that may create databases and is no superuser, on a server whose template1 has the vector extension. */
export const TEST_DATABASE_URL = process.env.TEST_DATABASE_URL || undefined;

/** An empty database for one test: on the server of TEST_DATABASE_URL where that is set, and otherwise embedded. */
export function prepareStorage(): Promise<Storage> {
  return TEST_DATABASE_URL ? prepareServerStorage(TEST_DATABASE_URL) : prepareEmbeddedStorage();
}

export async function prepareEmbeddedStorage(): Promise<Storage> {
  const storage = await prepareBareStorage();
  await cp(EMPTY_CLUSTER, clusterIn(storage.dataDir), { recursive: true });
  return storage;
}

export async function prepareServerStorage(serverUrl: string, template = 'template1'): Promise<Storage> {
  const name = `toolway_test_${randomBytes(8).toString('hex')}`;
  await runSql(serverUrl, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  const url = new URL(serverUrl);
  url.pathname = name;
  const { dataDir, dispose } = await prepareBareStorage();
  return {
    dataDir,
    variables: { DATABASE_URL: url.href },
    async dispose() {
      await dropDatabase(serverUrl, name);
      await dispose();
    },
  };
}

/** FORCE is refused while an autovacuum worker, which is not this role's, visits the database. A plain drop ends it. */
async function dropDatabase(serverUrl: string, name: string): Promise<void> {
  await runSql(
    serverUrl,
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}' AND usename = current_user`,
  );
  await runSql(serverUrl, `DROP DATABASE IF EXISTS ${name}`);
}

/** A data directory with nothing in it. */
export async function prepareBareStorage(): Promise<Storage> {
  const dataDir = await mkdtemp(join(tmpdir(), 'toolway-'));
  return { dataDir, variables: {}, dispose: () => rm(dataDir, { recursive: true, force: true, maxRetries: 3 }) };
}

export async function runSql(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}
