// What a checkout builds, from what, and whether it is up to date.
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const INSTALL_STAMP = 'node_modules/.package-lock.json';
const CLIENT_INPUTS = ['docs/openapi.json', 'scripts/generate-client.mjs'];
const CLIENT_FOLDER = join('admin-ui', 'src', 'api');

/** @type {Record<string, { command: string, stamp: string, inputs: string[] }>} */
const PARTS = {
  hub: {
    command: 'npm run build:hub --silent',
    stamp: 'dist/.built',
    inputs: ['apps', 'libs', 'migrations', 'tsconfig.json', 'tsconfig.build.json'],
  },
  client: { command: 'node scripts/generate-client.mjs', stamp: join(CLIENT_FOLDER, '.built'), inputs: CLIENT_INPUTS },
  console: {
    command: 'npm run build:console --silent',
    stamp: 'admin-ui/dist/.built',
    inputs: ['admin-ui/src', 'admin-ui/public', 'admin-ui/tsconfig.json', 'angular.json', ...CLIENT_INPUTS],
  },
};

/** @param {string} name */
export function partNamed(name) {
  const part = PARTS[name];
  if (!part) throw new Error(`There is no part "${name}". The parts are: ${Object.keys(PARTS).join(', ')}.`);
  return part;
}

/** @param {string} path */
export const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Folders are among them, since only its folder shows that a file was deleted. @param {string} path */
function sourcesAt(path) {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const below = readdirSync(path, { recursive: true, encoding: 'utf8' }).map((name) => join(path, name));
  const isGenerated = (/** @type {string} */ one) => join(one, '/').startsWith(join(CLIENT_FOLDER, '/'));
  return [path, ...below.filter((one) => !one.endsWith('.spec.ts') && !isGenerated(one))];
}

/** @param {string} name */
export function isStale(name) {
  const { stamp, inputs } = partNamed(name);
  const builtAt = modifiedAt(stamp);
  return [INSTALL_STAMP, ...inputs.flatMap(sourcesAt)].some((path) => modifiedAt(path) > builtAt);
}

/** @param {string} name */
export const markBuilt = (name) => writeFileSync(partNamed(name).stamp, '');
