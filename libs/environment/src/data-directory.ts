import { chmodSync, mkdirSync } from 'node:fs';
import type { Environment } from './environment.ts';
import { describeError, StartupError } from './errors.ts';

/** Makes sure that the data directory exists and that only its owner can read it. */
export function prepareDataDirectory({ dataDir }: Environment): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    chmodSync(dataDir, 0o700);
  } catch (error) {
    throw new StartupError(
      `Cannot use ${dataDir} as the data directory (${describeError(error)}). Name a folder of your own with --data-dir.`,
    );
  }
}
