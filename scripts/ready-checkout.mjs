// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SOURCE_FOLDERS = ['apps', 'libs', 'migrations'];
const INSTALL_STAMP = 'node_modules/.package-lock.json';
const BUILD_STAMP = 'dist/.built';
const COMMAND = 'dist/apps/cli/src/main.js';

/** @param {string} path */
const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string} doing @param {string} command */
function run(doing, command) {
  console.error(`${doing} (${command})`);
  // A shell, because npm is a batch file on Windows.
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (modifiedAt(INSTALL_STAMP) < modifiedAt('package-lock.json'))
  run('Installing dependencies', 'npm ci --include=dev --loglevel=error');

const inputs = SOURCE_FOLDERS.flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path)),
).concat(INSTALL_STAMP, 'tsconfig.json', 'tsconfig.build.json');

const builtAt = modifiedAt(BUILD_STAMP);
if (inputs.some((path) => !path.endsWith('.spec.ts') && modifiedAt(path) > builtAt)) {
  run('Building', 'npm run build --silent');
  // `npm link` does this once, and each build writes the file anew.
  chmodSync(COMMAND, 0o755);
  writeFileSync(BUILD_STAMP, '');
}
