import { Injectable } from '@nestjs/common';
import { succeedsWithin } from '@toolway/database';
import { describeError, Logger } from '@toolway/environment';
import { DataSource } from 'typeorm';
import type { Call } from './call.ts';
import { insertCalls } from './insert-calls.ts';

const FLUSH_MS = 500;
const PATIENCE_MS = 5000;
const BATCH_SIZE = 5000;
/** About 30 MB, or half a minute at full speed. */
const MAX_UNWRITTEN = 200_000;

/** Leaves a row for each call. Rows are written in batches, so that no call waits for the database. */
@Injectable()
export class CallLog {
  private readonly unwritten: Call[] = [];
  private dropped = 0;
  private isFailing = false;
  private timer: NodeJS.Timeout | undefined;
  private writing = Promise.resolve();

  constructor(
    private readonly dataSource: DataSource,
    private readonly logger: Logger,
  ) {}

  record(call: Call): void {
    if (this.unwritten.length < MAX_UNWRITTEN) this.unwritten.push(call);
    else this.dropped++;
    if (!this.timer) this.schedule();
  }

  /** Writes all that was recorded, or says within a few seconds how much it could not. */
  async flush(): Promise<void> {
    if (await succeedsWithin(PATIENCE_MS, this.writeInTurn())) return;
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
      for (let left = this.unwritten.length; left > 0; left -= BATCH_SIZE) {
        const batch = this.unwritten.slice(0, Math.min(left, BATCH_SIZE));
        await insertCalls(this.dataSource, batch);
        this.unwritten.splice(0, batch.length);
      }
      this.isFailing = false;
      if (this.dropped > 0) this.logger.error({ calls: this.dropped }, 'Calls went unrecorded: the buffer was full');
      this.dropped = 0;
    } catch (error) {
      if (!this.isFailing)
        this.logger.warn({ cause: describeError(error) }, 'Cannot write the call log; keeping its rows');
      this.isFailing = true;
    }
  }
}
