import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolway/access';
import { ChangesService, type Change } from '@toolway/changes';
import {
  countOthers,
  Database,
  keyFileIn,
  keyIdOf,
  readInstallation,
  spareKeyFileIn,
  takeStartupLock,
} from '@toolway/database';
import { describeError, Environment } from '@toolway/environment';
import { OperationError } from '../errors.ts';
import { resealAll } from './reseal.ts';

/** Another replica takes up a change within 2 s, and writes the calls that it has sealed until then within 1 s more. */
const STRAGGLERS_MS = 3000;

export interface Rotated {
  /** Of the key in force. */
  readonly keyId: string;
  /** Nothing if that key was in force before. */
  readonly retiredKeyId: string | undefined;
  /** Nothing with TOOLWAY_SECRET_KEY. */
  readonly files: { readonly key: string; readonly retired: string } | undefined;
  readonly resealedRows: number;
}

/**
 * Changes the secret key under running hubs. One transaction puts the new key in force and stores the old one under
 * it; the values are then sealed anew in batches. So it may be cut off anywhere, and every value still opens.
 */
@Injectable()
export class KeyRotation {
  private isRunning = false;

  constructor(
    private readonly database: Database,
    private readonly changes: ChangesService,
    private readonly environment: Environment,
  ) {
    changes.track(undefined, (manager) => database.keyring.follow(manager));
  }

  /** `writeBuffers` stores what this process has sealed and still holds. */
  async rotate(actor: Actor, writeBuffers?: () => Promise<unknown>): Promise<Rotated> {
    if (this.isRunning) throw new OperationError('The secret key is being rotated already.');
    this.isRunning = true;
    try {
      const retiredKeyId = await this.changes.write(actor, (change) => this.switchKey(change));
      const resealedRows = await this.finish(writeBuffers);
      const { secretKey, dataDir } = this.environment;
      const files =
        secretKey || retiredKeyId === undefined
          ? undefined
          : { key: keyFileIn(dataDir), retired: spareKeyFileIn(dataDir, retiredKeyId) };
      return { keyId: this.database.secrets.keyId, retiredKeyId, files, resealedRows };
    } finally {
      this.isRunning = false;
    }
  }

  /** Resolves with the id of the key that it has retired, if it has. */
  private async switchKey(change: Change): Promise<string | undefined> {
    const { manager } = change;
    const { keyring, secrets } = this.database;
    const { secretKey } = this.environment;
    await takeStartupLock(manager);
    // Another replica may have done it a moment ago.
    const isFollowing = (await readInstallation(manager))?.key_check === keyring.checkValue;
    if (!isFollowing || (secretKey && !keyring.isRotationDue)) return undefined;

    const key = secretKey ?? randomBytes(32);
    if (keyring.hasRetired(key)) {
      throw new OperationError(
        `TOOLWAY_SECRET_KEY is key ${keyIdOf(key)}, which has been retired. Make a new one with \`openssl rand -hex 32\`.`,
      );
    }
    const lacking = await countOthers(manager, key);
    if (lacking > 0) {
      throw new OperationError(
        `The new key would be unknown to ${lacking} of the other Toolway processes on this database. Restart every replica with a new key in TOOLWAY_SECRET_KEY and the present one in TOOLWAY_PREVIOUS_SECRET_KEY, then rotate.`,
      );
    }
    await keyring.switchTo(manager, key);
    const [before, after] = [{ keyId: secrets.keyId }, { keyId: keyIdOf(key) }];
    change.audit({ action: 'secret-key.rotate', targetId: null, targetName: after.keyId, before, after });
    return before.keyId;
  }

  private async finish(writeBuffers?: () => Promise<unknown>): Promise<number> {
    const { keyring, secrets, dataSource } = this.database;
    try {
      await keyring.settle();
      if ((await countOthers(dataSource.manager)) > 0) await sleep(STRAGGLERS_MS);
      await writeBuffers?.();
      return await resealAll(dataSource.manager, secrets);
    } catch (error) {
      throw new OperationError(
        `Key ${secrets.keyId} is in force and opens every value, but not all are sealed with it yet (${describeError(error)}). Remove the cause and rotate again.`,
      );
    }
  }
}
