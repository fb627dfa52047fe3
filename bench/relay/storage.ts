import { randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { vector } from '@electric-sql/pglite-pgvector';
import pg from 'pg';

export type DatabaseKind = 'embedded' | 'PostgreSQL';

const SERVER_URL = process.env.TEST_DATABASE_URL;
const LOG_SIZE = `SELECT count(*)::float8 AS rows, pg_total_relation_size('toolway.calls')::float8 AS bytes FROM toolway.calls`;

export interface LogSize {
  rows: number;
  bytes: number;
}

/** An empty data directory and database, for one hub. */
export interface Storage {
  readonly folder: string;
  readonly variables: Record<string, string>;
  /** Microseconds that the server's processes have spent on this database's connections. NaN where they cannot be seen. */
  serverCpu(): Promise<number>;
  /** Only once the hub has stopped. */
  logSize(): Promise<LogSize | undefined>;
  dispose(): Promise<void>;
}

export function databasesAtHand(): DatabaseKind[] {
  if (SERVER_URL) return ['embedded', 'PostgreSQL'];
  console.log('Not measured on a PostgreSQL server. For that, run this first: eval "$(.ci/postgres start)"');
  return ['embedded'];
}

export async function prepareStorage(kind: DatabaseKind): Promise<Storage> {
  const folder = await mkdtemp(join(tmpdir(), 'toolway-bench-'));
  return kind === 'embedded' ? embeddedIn(folder) : onServer(folder, SERVER_URL ?? '');
}

function embeddedIn(folder: string): Storage {
  return {
    folder,
    variables: {},
    serverCpu: () => Promise.resolve(0),
    async logSize() {
      const database = await PGlite.create(join(folder, 'postgres'), { extensions: { vector } });
      const { rows } = await database.query<LogSize>(LOG_SIZE);
      await database.close();
      return rows[0];
    },
    dispose: () => rm(folder, { recursive: true }),
  };
}

async function connected(url: string): Promise<pg.Client> {
  const client = new pg.Client(url);
  await client.connect();
  return client;
}

/** Nothing unless it is a PostgreSQL process of this Linux machine. */
async function cpuOfBackend(pid: number): Promise<number | undefined> {
  const read = (file: string): Promise<string> => readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');
  const nanoseconds = (await read('comm')).startsWith('postgres') && parseInt(await read('schedstat'));
  return nanoseconds ? nanoseconds / 1000 : undefined;
}

async function onServer(folder: string, serverUrl: string): Promise<Storage> {
  const name = `toolway_bench_${randomBytes(8).toString('hex')}`;
  const url = Object.assign(new URL(serverUrl), { pathname: name }).href;
  const admin = await connected(serverUrl);
  await admin.query(`CREATE DATABASE ${name}`);
  const backends = `FROM pg_stat_activity WHERE datname = '${name}'`;
  // A process that has ended keeps its last reading.
  const spent = new Map<number, number>();
  return {
    folder,
    variables: { DATABASE_URL: url },
    async serverCpu() {
      for (const { pid } of (await admin.query<{ pid: number }>(`SELECT pid ${backends}`)).rows) {
        const cpu = await cpuOfBackend(pid);
        if (cpu !== undefined) spent.set(pid, cpu);
      }
      return spent.size > 0 ? [...spent.values()].reduce((sum, cpu) => sum + cpu) : NaN;
    },
    async logSize() {
      const client = await connected(url);
      const { rows } = await client.query<LogSize>(LOG_SIZE).finally(() => client.end());
      return rows[0];
    },
    async dispose() {
      await admin.query(`SELECT pg_terminate_backend(pid) ${backends} AND usename = current_user`);
      await admin.query(`DROP DATABASE ${name}`);
      await admin.end();
      await rm(folder, { recursive: true });
    },
  };
}
