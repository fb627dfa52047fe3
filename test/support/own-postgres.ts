import { execFile } from 'node:child_process';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './command.ts';

/** A PostgreSQL that no other test uses, so that it may be stopped. */
export async function startOwnPostgres() {
  const env = { ...process.env, TOOLWAY_CI_SERVER: await mkdtemp(join(tmpdir(), 'toolway-postgres-')) };
  const ask = async (verb: string) => (await promisify(execFile)(join(ROOT, '.ci/postgres'), [verb], { env })).stdout;
  const url = /TEST_DATABASE_URL=(\S+)/.exec(await ask('start'))[1];
  return { url, halt: () => ask('halt'), resume: () => ask('resume'), remove: () => ask('stop') };
}
