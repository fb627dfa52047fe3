import { hash } from 'node:crypto';
import { on } from 'node:events';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { describeError } from '@toolway/environment';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Fetched, FromWorker } from './convert/convert.worker.ts';
import type { Source } from './convert/documents.ts';
import type { Operation, Service } from './operation.ts';

const WORKER = new URL(`./convert/convert.worker${extname(import.meta.url)}`, import.meta.url);
const MAX_HEAP_MB = 1024;
const TIMEOUT_MS = 60_000;
const MAX_DOCUMENTS = 500;

type FetchText = (url: string) => Promise<string>;

const inTurn = pLimit(1);
/** These mostly wait for other hosts, and a slow one must not hold up the rest. */
const withFetches = pLimit(4);
/** Instances, and users' copies, of one server read the same text. */
const converted = new LRUCache<string, Promise<Service>>({ max: 16, ttl: 600_000, ttlAutopurge: true });

async function convert(source: Source, fetchText: FetchText): Promise<Service> {
  const worker = new Worker(WORKER, { workerData: source, resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB } });
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const operations: Operation[] = [];
  const fetching = pLimit(8);
  let documents = 0;
  const answer = async (url: string): Promise<Fetched> => {
    if (++documents > MAX_DOCUMENTS) return { url, cause: `the description refers to over ${MAX_DOCUMENTS}` };
    return fetching(fetchText, url).then(
      (text) => ({ url, text }),
      (error: unknown) => ({ url, cause: describeError(error) }),
    );
  };
  try {
    worker.unref();
    for await (const [message] of on(worker, 'message', { signal }) as AsyncIterable<[FromWorker]>) {
      if (message.type === 'done') return { ...message.service, operations };
      if (message.type === 'operations') operations.push(...message.operations);
      else void answer(message.url).then((fetched) => worker.postMessage(fetched));
    }
    throw new Error('its thread has ended');
  } catch (error) {
    throw signal.aborted ? new Error(`it takes over ${TIMEOUT_MS / 1000} s to read`) : error;
  } finally {
    fetching.clearQueue();
    await worker.terminate();
  }
}

/** Reads a description on a thread of its own, with bounds on time and memory, so that no call waits for it. */
export function readService(source: Source, fetchText: FetchText): Promise<Service> {
  if (source.externalRefs) return withFetches(convert, source, fetchText);
  const key = `${hash('sha256', source.text)} ${source.url} ${source.fixedHeaders.join()}`;
  const service = converted.get(key) ?? inTurn(convert, source, fetchText);
  converted.set(key, service);
  service.catch(() => converted.delete(key));
  return service;
}
