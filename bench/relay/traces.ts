// What traces add to the CPU of a call. docs/observability.md has the figures.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { retire, startHub, type Gateway } from './gateways.ts';
import { cpuPerCall } from './measures.ts';

const SLICES = 15;
const SHARES = [1, 0.05];

const bytesBy = new Map<string | undefined, number>();
const collector = createServer((request, response) => {
  bytesBy.set(request.url, (bytesBy.get(request.url) ?? 0) + Number(request.headers['content-length']));
  request.resume().on('end', () => response.end());
}).listen(0, '127.0.0.1');
await once(collector, 'listening');

const sampling = (share: number) => ({
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `http://127.0.0.1:${(collector.address() as AddressInfo).port}/${share}`,
  OTEL_TRACES_SAMPLER: 'parentbased_traceidratio',
  OTEL_TRACES_SAMPLER_ARG: String(share),
});

const hubs: Gateway[] = [];
try {
  for (const variables of [{}, ...SHARES.map(sampling)]) hubs.push(await startHub('embedded', 10, false, variables));
  const costs = await cpuPerCall(hubs, SLICES);
  const [off = NaN, ...on] = hubs.map(
    (hub) => (costs.get(hub) ?? []).reduce((sum, { whole }) => sum + whole, 0) / SLICES,
  );
  for (const [at, share] of SHARES.entries()) {
    const bytes = bytesBy.get(`/${share}`);
    if (!bytes) throw new Error(`No spans came at a share of ${share}.`);
    const cost = on[at] ?? NaN;
    const perCall = `${cost.toFixed(0)} µs against ${off.toFixed(0)}; ${(bytes / (hubs[at + 1]?.calls ?? NaN)).toFixed(0)} bytes of spans`;
    console.log(
      `CPU per call with ${share * 100}% sampled, × with traces off: ${(cost / off).toFixed(2)} (${perCall})`,
    );
  }
} finally {
  await Promise.all(hubs.map(retire)).finally(() => collector.close());
}
