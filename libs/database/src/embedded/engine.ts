import { extname } from 'node:path';
import type { Duplex } from 'node:stream';
import { Worker } from 'node:worker_threads';
import { succeedsWithin } from '../deadline.ts';
import { EngineSocket } from './engine-socket.ts';
import type { FromEngine, ToEngine } from './engine.worker.ts';

const WORKER = new URL(`./engine.worker${extname(import.meta.url)}`, import.meta.url);
const STOP_MS = 10_000;
/** A start takes seconds of CPU, and what made one fail, such as a full disk, seldom goes at once. */
const RETRY_MS = 10_000;

/**
 * PGlite on a thread of its own, with one session at a time. If the thread dies, the session fails, and the next one
 * starts a new thread, which recovers from the write-ahead log.
 */
export class Engine {
  readonly #directory: string;
  readonly #onCrash: ((error: Error) => void) | undefined;
  #worker: Worker | undefined;
  #socket: EngineSocket | undefined;
  #session = 0;
  #stopped: Promise<boolean> | undefined;
  #failedStart: { error: Error; retryAt: number } | undefined;

  constructor(directory: string, onCrash?: (error: Error) => void) {
    this.#directory = directory;
    this.#onCrash = onCrash;
  }

  /** Resolves once the engine takes queries. An empty directory is initialised. */
  start(): Promise<void> {
    return new Promise((resolve, reject) => this.#spawn(resolve, reject));
  }

  /** A new session, which ends the one before it. */
  connect(): Duplex {
    this.#socket?.destroy();
    const session = ++this.#session;
    const socket = new EngineSocket((bytes) => {
      if (this.#stopped) throw new Error('The database is closed.');
      if (this.#failedStart && performance.now() < this.#failedStart.retryAt) throw this.#failedStart.error;
      if (!this.#worker) this.#spawn();
      this.#post({ type: 'data', session, bytes }, [bytes.buffer]);
    });
    socket.once('close', () => this.#post({ type: 'disconnect', session }));
    return (this.#socket = socket);
  }

  /** Resolves to whether the engine shut down cleanly. If it did not, its next start recovers. */
  stop(): Promise<boolean> {
    return (this.#stopped ??= this.#shutDown());
  }

  async #shutDown(): Promise<boolean> {
    this.#socket?.destroy();
    const worker = this.#worker;
    if (!worker) return false;
    const exit = new Promise<number>((resolve) => worker.once('exit', resolve));
    this.#post({ type: 'stop' });
    if (!(await succeedsWithin(STOP_MS, exit))) await worker.terminate();
    return (await exit) === 0;
  }

  #post(message: ToEngine, transfer?: ArrayBuffer[]): void {
    this.#worker?.postMessage(message, transfer);
  }

  #spawn(onReady?: () => void, onFailedStart = this.#onCrash): void {
    let isReady = false;
    let reason = 'its thread ended';
    this.#worker = new Worker(WORKER, { workerData: this.#directory })
      .on('message', (message: FromEngine) => {
        if (message.type === 'failed') {
          reason = message.reason;
        } else if (message.type === 'ready') {
          isReady = true;
          onReady?.();
        } else if (message.session === this.#session) {
          this.#socket?.push(message.bytes);
        }
      })
      .on('error', (error: Error) => (reason = error.message))
      .on('exit', () => {
        this.#worker = undefined;
        if (this.#stopped) return;
        const error = new Error(`The embedded database stopped: ${reason}`);
        this.#socket?.destroy(error);
        if (!isReady) this.#failedStart = { error, retryAt: performance.now() + RETRY_MS };
        (isReady ? this.#onCrash : onFailedStart)?.(error);
      });
  }
}
