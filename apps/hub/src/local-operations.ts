import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { CallLog } from '@toolway/activity';
import { LOCAL_ACCOUNT } from '@toolway/auth';
import { backUp, KeyRotation, OperationError } from '@toolway/backup';
import { Database } from '@toolway/database';
import { describeError, Logger } from '@toolway/environment';
import { problemOf } from '@toolway/rest';

/** A reader that takes nothing for this long is given up, with the snapshot that it holds. */
const STALL_MS = 60_000;

/** What the `toolway` command has the hub do for it, since no second process can open the embedded database. */
@Injectable()
export class LocalOperations {
  private isBackingUp = false;

  constructor(
    private readonly database: Database,
    private readonly rotation: KeyRotation,
    private readonly callLog: CallLog,
    private readonly logger: Logger,
  ) {}

  async backUp(response: ServerResponse): Promise<void> {
    if (this.isBackingUp) {
      this.fail(response, 'back up', new OperationError('A backup is under way already.'));
      return;
    }
    this.isBackingUp = true;
    try {
      await this.callLog.flush();
      const archive = backUp(this.database, { sharesConnection: this.database.kind === 'embedded' });
      // Until the first bytes, a failure can still be told.
      await once(archive, 'readable');
      response.setTimeout(STALL_MS).writeHead(200, { 'content-type': 'application/gzip' });
      await pipeline(archive, response);
      this.logger.info('A backup was taken');
    } catch (error) {
      this.fail(response, 'back up', error);
    } finally {
      this.isBackingUp = false;
    }
  }

  async rotateKey(response: ServerResponse): Promise<void> {
    try {
      const rotated = await this.rotation.rotate(LOCAL_ACCOUNT.actor, () => this.callLog.flush());
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(rotated));
    } catch (error) {
      this.fail(response, 'rotate the secret key', error);
    }
  }

  private fail(response: ServerResponse, deed: string, error: unknown): void {
    const cause = describeError(error);
    this.logger.warn({ cause }, `Cannot ${deed}`);
    if (response.headersSent) return;
    const problem = problemOf(
      error instanceof OperationError
        ? new HubError('wrong_state', cause)
        : new HubError('internal_error', `The hub cannot ${deed}: ${cause}.`),
    );
    response.writeHead(problem.status, { 'content-type': 'application/problem+json' }).end(JSON.stringify(problem));
  }
}
