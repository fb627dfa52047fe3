// Loaded into each measured process, so that it reports on itself and none of its children.
import { isMainThread, type Worker } from 'node:worker_threads';

const sum = ({ user, system }: NodeJS.CpuUsage): number => user + system;
const workers = new Set<Worker>();

/** CPU in microseconds, and memory in bytes. */
const READINGS = {
  /** Of all threads. */
  cpu: () => sum(process.cpuUsage()),
  mainCpu: () => sum(process.threadCpuUsage()),
  /** With embeddings off, a hub's only worker is the embedded database. */
  async workerCpu() {
    const usages = await Promise.all(Array.from(workers, (worker) => worker.cpuUsage()));
    return usages.reduce((total, usage) => total + sum(usage), 0);
  },
  /** The main thread's, after a full collection. */
  heap() {
    globalThis.gc?.();
    return process.memoryUsage().heapUsed;
  },
  resident: () => process.memoryUsage.rss(),
};

export type Reading = keyof typeof READINGS;

if (isMainThread) {
  process.on('worker', (worker) => workers.add(worker.once('exit', () => workers.delete(worker))));
  process.on('message', (asked: Reading) => {
    void Promise.resolve(READINGS[asked]()).then((figure) => process.send?.(figure));
  });
  process.channel?.unref();
}
