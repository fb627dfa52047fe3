import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { probePort, type Environment } from '@toolway/environment';
import which from 'which';
import { failure, ok, warning, type Finding } from './finding.ts';

const RUNNERS = {
  npx: 'Install Node.js with npm (https://nodejs.org/), if a server needs it.',
  uvx: 'Install uv (https://docs.astral.sh/uv/), if a server needs it.',
};

const { engines } = createRequire(import.meta.url)('toolway/package.json') as { engines: { node: string } };

export function checkNode(version = process.versions.node): Finding {
  const least = engines.node.replace(/^\D+/, '');
  if (version.localeCompare(least, 'en', { numeric: true }) >= 0) return ok('Node', version);
  return failure('Node', `${version} is older than ${least}.`, 'Install a current Node.js (https://nodejs.org/).');
}

/** A missing one is only a warning, since the check of a server that needs it fails. */
export function checkRunners({ variables }: Environment): Finding[] {
  const path = Object.entries(variables).find(([name]) => name.toUpperCase() === 'PATH')?.[1];
  return Object.entries(RUNNERS).map(([name, remedy]) => {
    const found = which.sync(name, { nothrow: true, path });
    return found ? ok(name, found) : warning(name, "It is not on the hub's PATH.", remedy);
  });
}

export function checkDataDirectory({ dataDir }: Environment): Finding {
  let folder = dataDir;
  while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder);
  const remedy = 'Name a folder of your own with --data-dir or TOOLWAY_DATA_DIR.';
  try {
    if (!statSync(folder).isDirectory()) return failure('Data', `${folder} is a file, not a folder.`, remedy);
    accessSync(folder, constants.W_OK | constants.X_OK);
    return ok('Data', folder === dataDir ? dataDir : `${dataDir}, which the first start creates`);
  } catch {
    return failure('Data', `This user may not write to ${folder}.`, remedy);
  }
}

export async function checkPort({ host, port }: Pick<Environment, 'host' | 'port'>): Promise<Finding> {
  const fault = await probePort({ host, port });
  return fault ? failure('Port', ...fault) : ok('Port', `${port} on ${host} is free`);
}
