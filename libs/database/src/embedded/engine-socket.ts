import { Duplex } from 'node:stream';
import { joinForTransfer } from './transfer.ts';

/** Stands in for the `net.Socket` of a `pg` client. The driver corks it around a query, so a query is one batch. */
export class EngineSocket extends Duplex {
  readonly #send: (bytes: Uint8Array<ArrayBuffer>) => void;

  constructor(send: (bytes: Uint8Array<ArrayBuffer>) => void) {
    super();
    this.#send = send;
    this.once('finish', () => this.destroy());
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}

  ref(): void {}

  unref(): void {}

  override _read(): void {}

  override _writev(writes: { chunk: Buffer }[], done: (error?: Error) => void): void {
    try {
      this.#send(joinForTransfer(writes.map(({ chunk }) => chunk)));
    } catch (error) {
      done(error as Error);
      return;
    }
    done();
  }
}
