import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { guardWasmThreads } from '@toolway/environment';
import type { FromModel, ToModel } from './model.worker.ts';

const WORKER = new URL(`./model.worker${extname(import.meta.url)}`, import.meta.url);

/** A model on a thread of its own, which takes one text at a time. */
export class ModelThread {
  /** Resolves to the model's fingerprint once it has loaded. */
  readonly loaded: Promise<string>;
  hasEnded = false;
  private readonly worker: Worker;
  private onMessage: (message: FromModel) => void = () => undefined;

  constructor(folder: string, signal: AbortSignal) {
    signal.throwIfAborted();
    const end = (): void => void this.worker.terminate();
    signal.addEventListener('abort', end);
    let reason = 'its thread ended';
    guardWasmThreads();
    this.worker = new Worker(WORKER, { workerData: folder })
      .on('message', (message: FromModel) => this.onMessage(message))
      .on('error', (error: Error) => (reason = error.message))
      .on('exit', () => {
        signal.removeEventListener('abort', end);
        this.hasEnded = true;
        this.onMessage({ type: 'failed', reason });
      });
    this.loaded = this.next('ready').then(({ fingerprint }) => fingerprint);
  }

  async embed(request: ToModel): Promise<Float32Array> {
    this.worker.postMessage(request);
    return (await this.next('vector')).vector;
  }

  private async next<Type extends FromModel['type']>(type: Type): Promise<Extract<FromModel, { type: Type }>> {
    const message = await new Promise<FromModel>((resolve) => (this.onMessage = resolve));
    if (message.type === type) return message as Extract<FromModel, { type: Type }>;
    throw new Error(message.type === 'failed' ? message.reason : `it sent "${message.type}" out of turn`);
  }
}
