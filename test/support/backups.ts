import { Readable } from 'node:stream';
import { checkArchive, restore } from '@toolway/backup';
import { connectToDatabase } from '@toolway/database';
import { createLogger, Environment } from '@toolway/environment';
import pg from 'pg';
import { ENTITIES } from '../../apps/hub/src/entities.ts';
import { MIGRATIONS } from '../../migrations/index.ts';
import type { Storage } from './database.ts';

export const ACTOR = { kind: 'local', name: 'local admin' } as const;

/** Works on the storage's database as it is found, as the command does when no hub runs. */
export async function onDatabase({ dataDir, variables }: Storage, work, migrations = MIGRATIONS) {
  const environment = new Environment({ dataDir }, variables);
  const logger = createLogger(environment, { write: () => undefined });
  const url = environment.databaseUrl;
  const connection = await connectToDatabase({ environment, logger, url, entities: ENTITIES, migrations });
  try {
    return await work(connection, environment);
  } finally {
    await connection.close();
  }
}

export async function restoreWith(connection, environment, bytes: Buffer, { key, mayReplace = false } = {}) {
  const { migrations } = connection.dataSource.options;
  const archive = await checkArchive({ open: () => Readable.from([bytes]), key }, environment, migrations);
  return restore(connection, archive, { environment, actor: ACTOR, mayReplace });
}

/** Every row of every table as text, by a way that the backup does not take. */
export async function dumpOf(dataSource): Promise<Record<string, string[]>> {
  const dump = {};
  await dataSource.transaction('REPEATABLE READ', async (manager) => {
    await manager.query(`SET LOCAL TimeZone = 'UTC'`);
    for (const { tablename } of await manager.query(`SELECT tablename FROM pg_tables WHERE schemaname = 'toolway'`)) {
      const rows = await manager.query(`SELECT one::text AS row FROM toolway.${pg.escapeIdentifier(tablename)} AS one`);
      dump[tablename] = rows.map(({ row }) => row).sort();
    }
  });
  return dump;
}

/** For each table that has sealed values, the ids of the keys that have sealed them. */
export async function sealersIn(dataSource): Promise<Record<string, string[]>> {
  const idsIn = (rows) => [...new Set(rows.join().match(/(?<=v1\.)[\da-f]{8}(?=\.[\w-]{38})/g))];
  const tables = Object.entries(await dumpOf(dataSource)).filter(([table]) => !table.startsWith('replica'));
  return Object.fromEntries(tables.map(([table, rows]) => [table, idsIn(rows)]).filter(([, ids]) => ids.length > 0));
}
