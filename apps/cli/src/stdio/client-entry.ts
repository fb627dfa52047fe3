import { realpathSync } from 'node:fs';
import { credential, remoteUrl, type HubOptions } from '../hub/connect.ts';
import { dataDirOf } from '../hub/data-directory.ts';

/** What makes a client launch `toolway stdio`. Its paths are whole, since a desktop app has not the shell's PATH. */
export function stdioEntry(options: HubOptions & { key?: string }, endpoint: string, keyPlaceholder: string): object {
  const url = remoteUrl(options);
  const hub = url === undefined ? ['--data-dir', dataDirOf(options.dataDir)] : ['--url', url];
  const key = credential(options.key, 'TOOLWAY_KEY') ?? (url && keyPlaceholder);
  return {
    command: process.execPath,
    args: [realpathSync(process.argv[1] ?? ''), 'stdio', ...(endpoint ? [endpoint] : []), ...hub],
    env: key && { TOOLWAY_KEY: key },
  };
}
