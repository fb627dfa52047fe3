// Loaded into each measured process, so that it reports on itself and none of its children.
import { Session } from 'node:inspector/promises';
import { isMainThread, type Worker } from 'node:worker_threads';

const sum = ({ user, system }: NodeJS.CpuUsage): number => user + system;
const workers = new Set<Worker>();
/** Requests have ids whether traces are on or not. */
const TRACING_CODE = /@opentelemetry|libs\/tracing\/(?!src\/request-ids)|traced-exchange/;

let inspector: Session | undefined;

/** How often functions of tracing have run since the last reading. The first slows the process for good. */
async function tracingCalls(): Promise<number> {
  if (!inspector) {
    inspector = new Session();
    inspector.connect();
    await inspector.post('Profiler.enable');
    await inspector.post('Profiler.startPreciseCoverage', { callCount: true });
  }
  const { result } = await inspector.post('Profiler.takePreciseCoverage');
  const functions = result.filter(({ url }) => TRACING_CODE.test(url)).flatMap((script) => script.functions);
  return functions.reduce((total, { ranges }) => total + (ranges[0]?.count ?? 0), 0);
}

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
  tracingCalls,
};

export type Reading = keyof typeof READINGS;

if (isMainThread) {
  process.on('worker', (worker) => workers.add(worker.once('exit', () => workers.delete(worker))));
  process.on('message', (asked: Reading) => {
    void Promise.resolve(READINGS[asked]()).then((figure) => process.send?.(figure));
  });
  process.channel?.unref();
}
