import { lstat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Environment } from '@toolway/environment';
import { lastStart } from './file-address.ts';

export interface ConfigLocation {
  path: string;
  /** A flag or variable named it. */
  named: boolean;
}

/** A named file is taken even if it is missing, so that a mistyped path is reported and no other file stands in. */
export async function locateConfigFile(environment: Environment): Promise<ConfigLocation | undefined> {
  const { configPath, cwd, home } = environment;
  if (configPath !== undefined) return { path: configPath, named: true };
  const [own, lite] = [resolve(cwd, 'mcp_settings.json'), join(home, '.mcp-hub-lite', 'config', '.mcp-hub.json')];
  if (await exists(own)) return { path: own, named: false };
  // Another program writes that file, and it turns on anonymous access: a hub that began without it stays without it.
  const isWanted = (await exists(lite)) && ((await lastStart(environment))?.path ?? lite) === lite;
  return isWanted ? { path: lite, named: false } : undefined;
}

const exists = (path: string): Promise<boolean> =>
  lstat(path).then(
    () => true,
    () => false,
  );
