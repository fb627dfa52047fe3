import { collectDefaultMetrics, Registry, type Metric } from 'prom-client';
import type { Family } from './family.ts';

/** Gauges that are named like counters. Each is only the sum of another metric. */
const MISNAMED = ['nodejs_active_handles_total', 'nodejs_active_requests_total', 'nodejs_active_resources_total'];

/** One for the process, since its observers of the event loop and of garbage collection cannot be stopped. */
const ofProcess = new Registry();
collectDefaultMetrics({ register: ofProcess });
for (const name of MISNAMED) ofProcess.removeSingleMetric(name);

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** These families and the process's, in the text format of Prometheus. */
export function expose(families: readonly Family[]): Promise<string> {
  const registry = new Registry();
  // A registry needs no more of a metric, and prom-client's own histogram cannot be given counts.
  for (const family of families) registry.registerMetric({ name: family.name, get: () => family } as unknown as Metric);
  return Registry.merge([registry, ofProcess]).metrics();
}
