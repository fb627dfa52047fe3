import { EventEmitter } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { ChangesService } from '@toolway/changes';
import { Database, LEASE_MS } from '@toolway/database';
import { describeError, Logger } from '@toolway/environment';
import { Replicas } from './replicas.ts';

const MIB = 2 ** 20;
/** With this much unsent, what can be done without is left out. */
const SLOW_BACKLOG = 4 * MIB;
/** With this much, only short letters are taken, so that one client's long messages stop nobody else's calls. */
const LONG_BACKLOG = 64 * MIB;
const SHORT_LETTER = 64 * 1024;
/** With this much, nothing more is taken. */
const MAX_BACKLOG = 128 * MIB;
const ROWS_AT_ONCE = 100;

/** A notification holds 8,000 bytes at most and can be lost, so it only says that there is a row. */
const SEND = `
  WITH sent AS (
    INSERT INTO replica_messages (recipient, at, sealed)
    SELECT recipient, now(), sealed FROM unnest($1::text[], $2::text[]) AS given (recipient, sealed)
    RETURNING recipient
  ) SELECT pg_notify('toolway_to_' || recipient, '') FROM sent`;

const COLLECT = `
  WITH taken AS (
    DELETE FROM replica_messages
    WHERE serial IN (SELECT serial FROM replica_messages WHERE recipient = $1 ORDER BY serial LIMIT ${ROWS_AT_ONCE})
    RETURNING serial, at, sealed
  ) SELECT sealed, at < now() - interval '${LEASE_MS} ms' AS "isStale" FROM taken ORDER BY serial`;

interface Row {
  readonly sealed: string;
  readonly isStale: boolean;
}

/** One row. Replicas of two releases exchange these during an upgrade, so its members only ever grow. */
interface Envelope {
  readonly from: string;
  /** Of the sender's configuration, which the letters may refer to. */
  readonly revision: number;
  readonly letters: unknown[];
}

/** Carries letters between replicas through the database: sealed, in order, and each once at most. */
@Injectable()
export class Mailbox {
  readonly events = new EventEmitter<{ letter: [from: string, letter: unknown, isStale: boolean] }>();
  private unsent = new Map<string, string[]>();
  private backlog = 0;
  private lastSending = Promise.resolve();
  private nextSending: Promise<void> | undefined;
  private isCollecting = false;
  private mayHaveMore = false;

  constructor(
    private readonly database: Database,
    private readonly replicas: Replicas,
    private readonly changes: ChangesService,
    private readonly logger: Logger,
  ) {}

  get isBehind(): boolean {
    return this.backlog > SLOW_BACKLOG;
  }

  listen(): void {
    this.database.listen(`toolway_to_${this.replicas.self.id}`, () => void this.collect());
  }

  /** Resolves when the database has it. All that is sent in one turn, or during a write, goes in one statement. */
  send(recipients: readonly string[], letter: object): Promise<void> {
    if (recipients.length === 0) return Promise.resolve();
    const text = JSON.stringify(letter);
    if (this.backlog > (text.length > SHORT_LETTER ? LONG_BACKLOG : MAX_BACKLOG)) {
      return Promise.reject(new Error('Too much waits to be sent to other replicas'));
    }
    for (const recipient of recipients) {
      const texts = this.unsent.get(recipient);
      if (texts) texts.push(text);
      else this.unsent.set(recipient, [text]);
      this.backlog += text.length;
    }
    const begin = (): Promise<void> => nextTurn().then(() => this.write());
    return (this.nextSending ??= this.lastSending = this.lastSending.then(begin, begin));
  }

  /** Resolves when all that was sent has been written, or lost. */
  flushed(): Promise<void> {
    return this.lastSending.catch(() => undefined);
  }

  /** Never rejects. */
  async collect(): Promise<void> {
    this.mayHaveMore = true;
    if (this.isCollecting) return;
    this.isCollecting = true;
    try {
      while (this.mayHaveMore) {
        this.mayHaveMore = false;
        const rows = await this.database.reserved.query<Row[]>(COLLECT, [this.replicas.self.id]);
        this.mayHaveMore ||= rows.length === ROWS_AT_ONCE;
        for (const row of rows) await this.deliver(row);
      }
    } catch (error) {
      this.logger.debug({ cause: describeError(error) }, 'Cannot collect what other replicas have sent');
    } finally {
      this.isCollecting = false;
    }
  }

  private async write(): Promise<void> {
    const { unsent, database } = this;
    this.unsent = new Map();
    this.nextSending = undefined;
    const head = `"from":"${this.replicas.self.id}","revision":${this.changes.loadedRevision}`;
    try {
      const sealed = Array.from(unsent.values(), (texts) =>
        database.secrets.seal(`{${head},"letters":[${texts.join()}]}`),
      );
      await database.reserved.query(SEND, [[...unsent.keys()], sealed]);
    } finally {
      for (const texts of unsent.values()) for (const { length } of texts) this.backlog -= length;
    }
  }

  private async deliver({ sealed, isStale }: Row): Promise<void> {
    try {
      const { from, revision, letters } = JSON.parse(this.database.secrets.open(sealed)) as Envelope;
      if (!this.replicas.find(from)) await this.replicas.refresh();
      await this.changes.reach(revision);
      for (const letter of letters) this.events.emit('letter', from, letter, isStale);
    } catch (error) {
      this.logger.warn({ cause: describeError(error) }, 'Cannot act on what another replica has sent');
    }
  }
}
