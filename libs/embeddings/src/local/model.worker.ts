import { parentPort, workerData } from 'node:worker_threads';
import type { TextKind } from '../embedding-provider.ts';
import { reasonOf } from './model-folder.ts';
import { loadModel } from './model.ts';

export interface ToModel {
  readonly text: string;
  readonly kind: TextKind;
}

/** The first message says whether the model loaded. Each later one answers a text. */
export type FromModel =
  | { readonly type: 'ready'; readonly fingerprint: string }
  | { readonly type: 'vector'; readonly vector: Float32Array }
  | { readonly type: 'failed'; readonly reason: string };

const post = (message: FromModel) => parentPort?.postMessage(message);
const fail = (error: unknown) => post({ type: 'failed', reason: reasonOf(error) });

await loadModel(workerData as string).then((model) => {
  parentPort?.on('message', ({ text, kind }: ToModel) => {
    model.embed(text, kind).then((vector) => post({ type: 'vector', vector }), fail);
  });
  post({ type: 'ready', fingerprint: model.fingerprint });
}, fail);
