import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Database } from '@toolway/database';
import type { Environment } from '@toolway/environment';

/** Our image and Podman set `container`. A volume is another device than the container's own files. */
function placeOf({ variables, dataDir }: Environment): 'machine' | 'volume' | 'container' {
  if (!variables.container) return 'machine';
  return statSync(dataDir).dev === statSync('/').dev ? 'container' : 'volume';
}

/** Warns of what would be lost with the data directory, where its owner may not expect that. */
export function storageLines(environment: Environment, database: Database['kind']): string[] {
  const { dataDir, secretKey } = environment;
  const place = placeOf(environment);
  const volume = `mount a data volume at ${dirname(dataDir) === environment.home ? environment.home : dataDir}`;
  if (database === 'embedded') {
    if (place !== 'container') return [];
    return [
      `Warning: the database is in ${dataDir}, and is lost with this container.`,
      `To keep it, ${volume}, or set DATABASE_URL and TOOLWAY_SECRET_KEY.`,
    ];
  }
  if (secretKey || place === 'volume') return [];
  const file = join(dataDir, 'secret.key');
  return place === 'container'
    ? [
        `Warning: the secret key is in ${file}, and is lost with this container. The database cannot be opened without it.`,
        `Set TOOLWAY_SECRET_KEY to the content of that file, or copy the file out and ${volume}.`,
      ]
    : [
        `The secret key is in ${file}. The database cannot be opened without it.`,
        'Keep that file (in a container, on a data volume), or set TOOLWAY_SECRET_KEY to its content.',
      ];
}
