import { KeyRotation, nothingIn, type Rotated } from '@toolway/backup';
import { ChangesService } from '@toolway/changes';
import { openDatabase, readInstallation } from '@toolway/database';
import type { Environment } from '@toolway/environment';
import { CONTROL } from '@toolway/local-socket';
import { CommandError } from '../failure.ts';
import { withProgress } from '../output/progress.ts';
import { printJson, tell } from '../output/terminal.ts';
import { counted } from '../output/words.ts';
import { connected, existingDatabaseOf, failTo, LOCAL_ADMIN } from './direct.ts';
import { environmentFor, hubToAsk, type DataOptions } from './place.ts';

async function rotateDirectly(environment: Environment): Promise<Rotated> {
  const options = await existingDatabaseOf(environment);
  await connected(options, async ({ dataSource, description }) => {
    if (!(await readInstallation(dataSource.manager))) throw nothingIn(description);
  });
  const database = await openDatabase(options);
  try {
    return await new KeyRotation(database, new ChangesService(database, options.logger), environment).rotate(
      LOCAL_ADMIN,
    );
  } finally {
    await database.close();
  }
}

async function rotateIn(environment: Environment): Promise<Rotated> {
  const hub = await hubToAsk(environment);
  if (!hub) return rotateDirectly(environment);
  const { secretKey } = environment;
  // The hub would put another key in force than the one that is meant, and that the next start may be given.
  if (hub.own && secretKey && !hub.own.secretKey?.equals(secretKey)) {
    throw new CommandError(
      'The running hub does not have the TOOLWAY_SECRET_KEY of this shell. Stop it, and start it with that key and the present one in TOOLWAY_PREVIOUS_SECRET_KEY; then rotate.',
    );
  }
  return JSON.parse(await hub.client.text({ method: 'POST', path: CONTROL.rotateKey })) as Rotated;
}

function report({ keyId, retiredKeyId, files, resealedRows }: Rotated): string[] {
  const resealed = `${counted(resealedRows, 'row')} encrypted anew.`;
  if (retiredKeyId === undefined) {
    return [
      `TOOLWAY_SECRET_KEY, key ${keyId}, was in force already; ${resealed}`,
      'To change it, start every replica with a new key there and this one in TOOLWAY_PREVIOUS_SECRET_KEY, then rotate.',
    ];
  }
  return [
    `Key ${keyId} is in force; ${resealed}`,
    files
      ? `Keep a copy of ${files.key}. Earlier backups need key ${retiredKeyId}, which is now in ${files.retired}.`
      : `TOOLWAY_PREVIOUS_SECRET_KEY can be removed. Earlier backups need that key, ${retiredKeyId}.`,
  ];
}

export async function rotate(options: DataOptions): Promise<void> {
  const rotating = rotateIn(environmentFor(options));
  const rotated = await withProgress('Rotating', rotating).catch(failTo('rotate the secret key'));
  if (options.json) printJson(rotated);
  tell(report(rotated).join('\n'));
}
