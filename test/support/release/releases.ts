import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { ROOT } from '../command.ts';

const FOLDER = join(ROOT, 'test/releases');

export const releasedVersions = () => readdirSync(FOLDER);

export function readRelease(version: string) {
  const bytes = (name) => readFileSync(join(FOLDER, version, name));
  const text = (name) => gunzipSync(bytes(name)).toString();
  return {
    version,
    storage: JSON.parse(bytes('storage.json').toString()),
    surfaces: JSON.parse(text('interface.json.gz')),
    sample: JSON.parse(text('sample.json.gz')),
    dump: text('database.sql.gz'),
    backup: bytes('backup.jsonl.gz'),
  };
}

/** It fails if the version has a record, since that is never rewritten. */
export function writeRelease({ version, storage, surfaces, sample, dump, backup }) {
  mkdirSync(join(FOLDER, version));
  const write = (name, content) => writeFileSync(join(FOLDER, version, name), content);
  write('storage.json', `${JSON.stringify(storage, undefined, 2)}\n`);
  write('interface.json.gz', gzipSync(JSON.stringify(surfaces)));
  write('sample.json.gz', gzipSync(JSON.stringify(sample)));
  write('database.sql.gz', gzipSync(dump));
  write('backup.jsonl.gz', backup);
}

/** A hash of the SQL of each migration, by its name. */
export async function fingerprintsOf(migrations): Promise<Record<string, string>> {
  const found = {};
  for (const Migration of migrations) {
    const statements = [];
    const migration = new Migration();
    await migration.up({ query: async (...statement) => (statements.push(statement), []) });
    found[migration.name ?? Migration.name] = hash('sha256', JSON.stringify(statements));
  }
  return found;
}

/** How many rows each table has. */
export const countsIn = (dump: Record<string, string[]>) =>
  Object.fromEntries(
    Object.entries(dump)
      .map(([table, rows]) => [table, rows.length])
      .sort(),
  );
