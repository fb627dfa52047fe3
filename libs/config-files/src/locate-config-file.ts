import { lstat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Environment } from '@toolway/environment';

export interface ConfigLocation {
  path: string;
  /** A flag or variable named it. */
  named: boolean;
}

/** A named file is taken even if it is missing, so that a mistyped path is reported and no other file stands in. */
export async function locateConfigFile({ configPath, cwd, home }: Environment): Promise<ConfigLocation | undefined> {
  if (configPath !== undefined) return { path: configPath, named: true };
  for (const path of [resolve(cwd, 'mcp_settings.json'), join(home, '.mcp-hub-lite', 'config', '.mcp-hub.json')]) {
    if (await lstat(path).catch(() => undefined)) return { path, named: false };
  }
  return undefined;
}
