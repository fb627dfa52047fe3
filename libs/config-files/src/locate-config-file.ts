import { lstat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Environment } from '@toolway/environment';

export interface ConfigLocation {
  path: string;
  /** A flag or variable named it. */
  named: boolean;
}

/** A named file is taken even if it is missing, so that a mistyped path is reported and no other file stands in. */
export async function locateConfigFile({ configPath, cwd }: Environment): Promise<ConfigLocation | undefined> {
  if (configPath !== undefined) return { path: configPath, named: true };
  const path = resolve(cwd, 'mcp_settings.json');
  return lstat(path).then(
    () => ({ path, named: false }),
    () => undefined,
  );
}
