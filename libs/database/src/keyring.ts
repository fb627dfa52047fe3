import { randomBytes } from 'node:crypto';
import { StartupError, type Environment } from '@toolway/environment';
import type { EntityManager } from 'typeorm';
import { keepSpareKey, keyFileIn, promoteSpareKey, readKeyFile, spareKeyFileIn, writeKeyFile } from './key-files.ts';
import { checkValueOf, keyIdIn, keyIdOf, Secrets } from './secrets.ts';

const STORED = `
  SELECT key_check AS check, ARRAY(SELECT key FROM retired_keys ORDER BY position) AS retired FROM installation`;

const keysInVariables = ({ secretKey, previousSecretKey }: Environment): Buffer[] =>
  secretKey ? [secretKey, ...(previousSecretKey ? [previousSecretKey] : [])] : [];

/** The keys in the data directory that may be the one with this check value. */
export async function keysInFiles({ dataDir }: Environment, checkValue: string): Promise<Buffer[]> {
  const paths = [keyFileIn(dataDir), spareKeyFileIn(dataDir, keyIdIn(checkValue))];
  return (await Promise.all(paths.map(readKeyFile))).filter((key) => key !== undefined);
}

function wrongKey({ secretKey, dataDir }: Environment, given: Buffer | undefined, checkValue: string): StartupError {
  const path = keyFileIn(dataDir);
  const problem = given
    ? `The secret key in ${secretKey ? 'TOOLWAY_SECRET_KEY' : path} is not the one that this database was encrypted with (it is key ${keyIdOf(given)}, not ${keyIdIn(checkValue)}).`
    : `This database was encrypted with a secret key, but TOOLWAY_SECRET_KEY is not set and ${path} does not exist.`;
  const rotation = secretKey ? ' To change it, give the present one in TOOLWAY_PREVIOUS_SECRET_KEY.' : '';
  return new StartupError(
    `${problem} Set TOOLWAY_SECRET_KEY to the key of the hub that last used the database: its TOOLWAY_SECRET_KEY, or the content of secret.key in its data directory. All replicas must share that key.${rotation}`,
  );
}

/**
 * The secret keys that this process holds. The database says which is in force, and keeps the earlier ones sealed
 * under it, so that the key in force is all that it takes to open any value, at any point of a rotation.
 */
export class Keyring {
  readonly secrets: Secrets;
  #key: Buffer;
  #retired: Buffer[] = [];
  readonly #held: Buffer[];

  constructor(
    private readonly environment: Environment,
    key: Buffer,
  ) {
    this.#key = key;
    this.#held = [key, ...keysInVariables(environment)];
    this.secrets = new Secrets(key);
    // Another replica may seal with the next key before this one has heard of the rotation.
    for (const one of this.#held) this.secrets.admit(one);
  }

  /** With the key that fits the database's check value. One is generated only for a database that has none yet. */
  static async obtain(environment: Environment, checkValue: string | undefined): Promise<Keyring> {
    if (checkValue === undefined) {
      const path = keyFileIn(environment.dataDir);
      let key = environment.secretKey ?? (await readKeyFile(path));
      if (!key) await writeKeyFile(path, (key = randomBytes(32)));
      return new Keyring(environment, key);
    }
    const keys = environment.secretKey ? keysInVariables(environment) : await keysInFiles(environment, checkValue);
    const key = keys.find((one) => checkValueOf(one) === checkValue);
    if (!key) throw wrongKey(environment, keys[0], checkValue);
    return new Keyring(environment, key);
  }

  /** The one in force. */
  get key(): Buffer {
    return this.#key;
  }

  get checkValue(): string {
    return checkValueOf(this.#key);
  }

  /** Whether TOOLWAY_SECRET_KEY has yet to come into force. */
  get isRotationDue(): boolean {
    return this.environment.secretKey?.equals(this.#key) === false;
  }

  hasRetired(key: Buffer): boolean {
    return this.#retired.some((one) => one.equals(key));
  }

  /** Takes up the key that the database has in force. */
  async follow(manager: EntityManager): Promise<void> {
    const [stored] = await manager.query<[{ check: string; retired: string[] }]>(STORED);
    if (stored.check === this.checkValue && stored.retired.length === this.#retired.length) return;
    const key = this.#held.find((one) => checkValueOf(one) === stored.check);
    if (!key) throw wrongKey(this.environment, this.#key, stored.check);
    this.#retired = stored.retired.map((sealed) => Buffer.from(this.secrets.open(sealed), 'hex'));
    this.secrets.use((this.#key = key), this.#retired);
  }

  /** Has the database put this key in force, when the transaction commits. `follow` and `settle` come after that. */
  async switchTo(manager: EntityManager, key: Buffer): Promise<void> {
    if (!this.environment.secretKey) await keepSpareKey(this.environment.dataDir, key);
    this.#held.push(key);
    this.secrets.admit(key);
    const next = new Secrets(key);
    const retired = [...this.#retired, this.#key].map((one) => next.seal(one.toString('hex')));
    await manager.query('DELETE FROM retired_keys');
    await manager.query('INSERT INTO retired_keys (key, position) SELECT * FROM unnest($1::text[]) WITH ORDINALITY', [
      retired,
    ]);
    await manager.query('UPDATE installation SET key_check = $1', [checkValueOf(key)]);
  }

  /** Has `secret.key` hold the key in force. A start finishes this if it was cut off. */
  async settle(): Promise<void> {
    if (!this.environment.secretKey) await promoteSpareKey(this.environment.dataDir, this.#key);
  }
}
