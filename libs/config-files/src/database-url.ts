import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { StartupError, type Environment } from '@toolway/environment';
import type { ConfigFile } from './read-config-file.ts';

/**
 * The database that the config file names, if any. The data directory remembers that it named one: with that file
 * broken or gone, a start on the embedded database would look as if every server, user and key had been lost.
 */
export async function databaseUrlIn(file: ConfigFile | undefined, { dataDir }: Environment): Promise<string> {
  const marker = join(dataDir, 'database-in-config');
  const url = file?.content?.declarations.databaseUrl;
  if (url !== undefined) {
    await (url ? writeFile(marker, '') : rm(marker, { force: true }));
  } else if (existsSync(marker)) {
    const cause = file ? (file.error ?? `Cannot read smartRouting.dbUrl in ${file.path}.`) : 'There is no config file.';
    throw new StartupError(
      `${cause} The hub cannot start without smartRouting.dbUrl, which last named its database. Mend the config file, or set DATABASE_URL. To use the embedded database instead, delete ${marker}.`,
    );
  }
  return url ?? '';
}
