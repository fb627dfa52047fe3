import { readFile, stat } from 'node:fs/promises';
import type { Environment } from '@toolway/environment';
import type { ConfigLocation } from './locate-config-file.ts';
import { causeOf, MAX_MIB, parseConfig, type ConfigContent } from './parse-config.ts';

export type { ConfigContent };

/** Has either an `error` or a `content`. */
export interface ConfigFile extends ConfigLocation {
  /** Why the file as a whole cannot be used, as a sentence. */
  error?: string;
  content?: ConfigContent;
}

/** Never throws: a file that cannot be used comes back with an `error`. */
export async function readConfigFile(location: ConfigLocation, { variables }: Environment): Promise<ConfigFile> {
  try {
    return { ...location, content: parseConfig(await readText(location.path), { variables, isFollowed: true }) };
  } catch (error) {
    return { ...location, error: `Cannot use ${location.path}: ${causeOf(error)}.` };
  }
}

async function readText(path: string): Promise<string> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error(stats.isDirectory() ? 'it is a folder, not a file' : 'it is not a regular file');
  if (stats.size > MAX_MIB * 1024 * 1024) throw new Error(`it is larger than the limit of ${MAX_MIB} MiB`);
  return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
}
