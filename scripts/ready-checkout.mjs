// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a fresh clone.
// Its arguments name the parts that are needed. A part after --try may fail to build.
import { spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { INSTALL_STAMP, isStale, modifiedAt, partNamed } from './parts.mjs';

const { values, positionals: needed } = parseArgs({ options: { try: { type: 'string' } }, allowPositionals: true });

/** @param {string} doing @param {string} command */
function succeeds(doing, command) {
  console.error(`${doing} (${command})`);
  // A shell, because npm is a batch file on Windows.
  const { status, signal } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] });
  if (signal === 'SIGINT') process.exit(130);
  return status === 0;
}

/** @param {string} name */
const isReady = (name) => !isStale(name) || succeeds(`Building the ${name}`, partNamed(name).command);

const isInstalled =
  modifiedAt(INSTALL_STAMP) >= modifiedAt('package-lock.json') ||
  succeeds('Installing dependencies', 'npm ci --include=dev --loglevel=error');
if (!isInstalled || !needed.every(isReady)) process.exit(1);

if (values.try && !isReady(values.try)) {
  console.error(
    `The ${values.try} could not be built, so the hub starts without a new one. The cause is above; ` +
      'if it is the version of Node, install Node 24.\n',
  );
}
