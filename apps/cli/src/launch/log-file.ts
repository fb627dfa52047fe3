import { copyFileSync, existsSync, renameSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';

const MAX_BYTES = 10 * 2 ** 20;
const OLD_FILES = 4;

export const logFileIn = (dataDir: string): string => join(dataDir, 'toolway.log');

/**
 * Moves a full log to `.1`, and the older ones along. It is copied and emptied, not renamed, since it is the process's
 * own stderr and must still take a crash's last words. Nothing is logged meanwhile, as this does not yield.
 */
export function rotateIfFull(path: string, maxBytes = MAX_BYTES): void {
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) < maxBytes) return;
  for (let age = OLD_FILES - 1; age > 0; age--) {
    if (existsSync(`${path}.${age}`)) renameSync(`${path}.${age}`, `${path}.${age + 1}`);
  }
  try {
    copyFileSync(path, `${path}.1`);
  } finally {
    // On a disk with no room for the copy, the room matters more than the lines.
    truncateSync(path);
  }
}
