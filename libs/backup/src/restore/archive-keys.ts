import { checkValueOf, keyFileIn, keyIdIn, keyIdOf, keysInFiles, readKeyFile, type Keyring } from '@toolway/database';
import type { Environment } from '@toolway/environment';
import type { EntityManager } from 'typeorm';
import type { Header } from '../archive/format.ts';
import { OperationError } from '../errors.ts';
import { resealAll } from '../rotation/reseal.ts';

/** The key that was in force when the archive was made, from among those of this hub and one more. */
export async function keyOf({ keyCheck }: Header, environment: Environment, given?: Buffer): Promise<Buffer> {
  const { secretKey, previousSecretKey } = environment;
  const inFiles = await keysInFiles(environment, keyCheck);
  const keys = [given, secretKey, previousSecretKey, ...inFiles].filter((key) => key !== undefined);
  const key = keys.find((one) => checkValueOf(one) === keyCheck);
  if (key) return key;
  const found = keys.length > 0 ? `only ${[...new Set(keys.map(keyIdOf))].join(' and ')}` : 'none';
  throw new OperationError(
    `The archive needs the secret key ${keyIdIn(keyCheck)}, and here there is ${found}. Give --secret-key-file with the secret.key of the hub that was backed up, or set TOOLWAY_SECRET_KEY to its key.`,
  );
}

/**
 * Puts restored data under the key that the hub here is set up with, if there is one. So the hub starts as it is, and
 * an old backup does not bring a retired key back into force.
 */
export async function adoptLocalKey(manager: EntityManager, keyring: Keyring, environment: Environment): Promise<void> {
  await keyring.follow(manager);
  const local = environment.secretKey ?? (await readKeyFile(keyFileIn(environment.dataDir)));
  if (!local || local.equals(keyring.key)) return;
  if (keyring.hasRetired(local)) {
    if (!environment.secretKey) return;
    throw new OperationError(
      `TOOLWAY_SECRET_KEY is key ${keyIdOf(local)}, which was retired before the archive was made. Set it to key ${keyIdOf(keyring.key)}, or to a new one.`,
    );
  }
  await keyring.switchTo(manager, local);
  await keyring.follow(manager);
  await resealAll(manager, keyring.secrets);
}
