import { realpathSync } from 'node:fs';
import { remoteUrl, type HubOptions } from '../hub/connect.ts';
import { dataDirOf } from '../hub/data-directory.ts';

/** What makes a client launch `toolway stdio`. Its paths are whole, since a desktop app has not the shell's PATH. */
export function stdioEntry(options: HubOptions, endpoint: string, key: string | undefined): object {
  const url = remoteUrl(options);
  const hub = url === undefined ? ['--data-dir', dataDirOf(options.dataDir)] : ['--url', url];
  // Some clients would take the `$` of a mode for a variable.
  const [, mode, scope = endpoint] = /^\$(smart|browse)(?:\/|$)(.*)$/s.exec(endpoint) ?? [];
  return {
    command: process.execPath,
    args: [
      realpathSync(process.argv[1] ?? ''),
      'stdio',
      ...(scope ? [scope] : []),
      ...(mode ? [`--${mode}`] : []),
      ...hub,
    ],
    env: key && { TOOLWAY_KEY: key },
  };
}
