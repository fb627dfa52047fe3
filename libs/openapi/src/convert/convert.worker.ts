import { parentPort, workerData } from 'node:worker_threads';
import type { Operation, Service } from '../operation.ts';
import { openDocuments, type Source } from './documents.ts';
import { serviceOf } from './service.ts';

/** The hub takes in a message in one go. */
const OPERATIONS_AT_ONCE = 50;

export type FromWorker =
  | { readonly type: 'fetch'; readonly url: string }
  | { readonly type: 'operations'; readonly operations: readonly Operation[] }
  | { readonly type: 'done'; readonly service: Omit<Service, 'operations'> };

export interface Fetched {
  readonly url: string;
  readonly text?: string;
  readonly cause?: string;
}

const post = (message: FromWorker) => parentPort?.postMessage(message);

const waiting = new Map<string, (fetched: Fetched) => void>();
parentPort?.on('message', (fetched: Fetched) => waiting.get(fetched.url)?.(fetched));

const fetchText = (url: string): Promise<string> =>
  new Promise((resolve, reject) => {
    waiting.set(url, ({ text, cause }) => (text === undefined ? reject(new Error(cause)) : resolve(text)));
    post({ type: 'fetch', url });
  });

const source = workerData as Source;
const { root, lookup } = await openDocuments(source, fetchText);
const { operations, ...service } = serviceOf(root, lookup, source.fixedHeaders);
for (let start = 0; start < operations.length; start += OPERATIONS_AT_ONCE) {
  post({ type: 'operations', operations: operations.slice(start, start + OPERATIONS_AT_ONCE) });
}
post({ type: 'done', service });
