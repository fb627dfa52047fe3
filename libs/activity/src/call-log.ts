import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Database, Secrets, succeedsWithin } from '@toolway/database';
import { describeError, Logger } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import { DataSource } from 'typeorm';
import type { Call } from './call.ts';
import { insertCalls } from './insert-calls.ts';
import { CallTotals } from './statistics/call-totals.ts';
import { transactionIdOf, wasCommitted, type UnconfirmedBatch } from './unconfirmed-batch.ts';

const FLUSH_MS = 500;
const PATIENCE_MS = 5000;
const BATCH_SIZE = 5000;
const MAX_PAYLOAD_LENGTH = 64_000;
const MAX_UNWRITTEN_PAYLOADS_LENGTH = 64 * 2 ** 20;

const payloadLengthOf = ({ payloads }: Call): number =>
  payloads ? payloads.request.length + (payloads.response?.length ?? 0) : 0;

/** Leaves a row for each call. Rows are written in batches, so that no call waits for the database. */
@Injectable()
export class CallLog {
  readonly events = new EventEmitter<{ written: [calls: readonly Call[]] }>();
  private readonly unwritten: Call[] = [];
  private payloadsLength = 0;
  private dropped = 0;
  private droppedAndLogged = 0;
  private unconfirmed: UnconfirmedBatch | undefined;
  private isFailing = false;
  private timer: NodeJS.Timeout | undefined;
  private writing = Promise.resolve();

  constructor(
    private readonly dataSource: DataSource,
    private readonly database: Database,
    private readonly settings: SettingsService,
    private readonly totals: CallTotals,
    private readonly secrets: Secrets,
    private readonly logger: Logger,
  ) {}

  /** In rows. `unwritten` are those that wait because a write has failed. `dropped` counts from the start of the process. */
  get backlog(): { buffered: number; unwritten: number; capacity: number; dropped: number } {
    const buffered = this.unwritten.length;
    const capacity = this.settings.current['limits.unwrittenCalls'];
    return { buffered, unwritten: this.isFailing ? buffered : 0, capacity, dropped: this.dropped };
  }

  /** When the database falls behind, payloads are dropped first. */
  record(call: Call, request?: string, response?: string): void {
    if (!this.timer) this.schedule();
    if (this.unwritten.length >= this.settings.current['limits.unwrittenCalls']) {
      this.dropped++;
      return;
    }
    this.unwritten.push(call);
    if (request === undefined || this.payloadsLength > MAX_UNWRITTEN_PAYLOADS_LENGTH) return;
    const sealed = (text: string): string => this.secrets.seal(text.slice(0, MAX_PAYLOAD_LENGTH));
    call.payloads = { request: sealed(request), response: response && sealed(response) };
    this.payloadsLength += payloadLengthOf(call);
  }

  /** Writes all that was recorded. Gives up waiting, with `false`, after a few seconds. */
  flush(): Promise<boolean> {
    return succeedsWithin(PATIENCE_MS, this.writeInTurn());
  }

  async stop(): Promise<void> {
    if (await this.flush()) return;
    this.logger.error({ calls: this.unwritten.length }, 'Calls went unrecorded: the database did not answer');
  }

  private writeInTurn(): Promise<void> {
    return (this.writing = this.writing.then(() => this.write()));
  }

  private schedule(): void {
    this.timer = setTimeout(() => {
      void this.writeInTurn().then(() => {
        this.timer = undefined;
        if (this.unwritten.length > 0) this.schedule();
      });
    }, FLUSH_MS).unref();
  }

  private async write(): Promise<void> {
    try {
      if (this.unconfirmed && (await wasCommitted(this.dataSource, this.unconfirmed)))
        this.settle(this.unconfirmed.calls);
      this.unconfirmed = undefined;
      for (let left = this.unwritten.length; left > 0; left -= BATCH_SIZE) {
        const batch = this.unwritten.slice(0, Math.min(left, BATCH_SIZE));
        await this.insert(batch);
        this.settle(batch);
      }
      this.isFailing = false;
      const calls = this.dropped - this.droppedAndLogged;
      if (calls > 0) this.logger.error({ calls }, 'Calls went unrecorded: the buffer was full');
      this.droppedAndLogged = this.dropped;
    } catch (error) {
      if (!this.isFailing)
        this.logger.warn({ cause: describeError(error) }, 'Cannot write the call log; keeping its rows');
      this.isFailing = true;
    }
  }

  /** A server's answer can be lost after it has stored the rows, which must not then be stored again. */
  private insert(calls: readonly Call[]): Promise<void> {
    if (this.database.kind === 'embedded') return insertCalls(this.dataSource.manager, calls);
    return this.dataSource.transaction(async (manager) => {
      await insertCalls(manager, calls);
      this.unconfirmed = { calls, transactionId: await transactionIdOf(manager) };
    });
  }

  private settle(batch: readonly Call[]): void {
    this.unconfirmed = undefined;
    this.unwritten.splice(0, batch.length);
    if (this.payloadsLength > 0) for (const call of batch) this.payloadsLength -= payloadLengthOf(call);
    this.totals.add(batch);
    this.events.emit('written', batch);
  }
}
