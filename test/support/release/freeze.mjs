// `npm run freeze`: records this version's interface and a sample of its data in test/releases.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { backUp } from '@toolway/backup';
import { VERSION } from '@toolway/environment';
import { ENGINE_VERSION } from '../../../libs/database/src/embedded/cluster.ts';
import { MIGRATIONS } from '../../../migrations/index.ts';
import { dumpOf, onDatabase } from '../backups.ts';
import { prepareServerStorage, TEST_DATABASE_URL } from '../database.ts';
import { stopHubs } from '../hub.ts';
import { interfaceOf } from './interface.ts';
import { countsIn, fingerprintsOf, writeRelease } from './releases.ts';
import { startSampleHub } from './sample.ts';

/** Plain SQL, without psql's own commands, so that both kinds of database can run it. */
function pgDump(url) {
  const flags = ['--schema=toolway', '--inserts', '--no-owner', '--no-privileges'];
  const program = join(execFileSync('.ci/programs', { encoding: 'utf8' }).trim(), 'pg_dump');
  return execFileSync(program, [...flags, url], { encoding: 'utf8', maxBuffer: Infinity }).replace(
    /^\\(un)?restrict .*$/gm,
    '',
  );
}

if (!TEST_DATABASE_URL) throw new Error('It needs a PostgreSQL server: run `eval "$(.ci/postgres start)"` first.');
const storage = await prepareServerStorage(TEST_DATABASE_URL);
try {
  const { hub, sample } = await startSampleHub(storage);
  const surfaces = await interfaceOf(hub, sample.keys.all);
  await stopHubs();
  const { rows, backup } = await onDatabase(storage, async (connection) => ({
    rows: countsIn(await dumpOf(connection.dataSource)),
    backup: await buffer(backUp(connection)),
  }));
  writeRelease({
    version: VERSION,
    storage: { engine: ENGINE_VERSION, migrations: await fingerprintsOf(MIGRATIONS), rows },
    surfaces,
    sample,
    dump: pgDump(storage.variables.DATABASE_URL),
    backup,
  });
  console.log(`Wrote test/releases/${VERSION}.`);
} finally {
  await stopHubs();
  await storage.dispose();
}
