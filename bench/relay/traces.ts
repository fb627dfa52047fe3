// What traces add to the CPU of a call. docs/observability.md has the figures.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { retire, startHub, type Gateway } from './gateways.ts';
import { cpuPerCall, meanOf, tracingPerCall } from './measures.ts';
import { report } from './report.ts';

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
  const [off = NaN, ...on] = hubs.map((hub) => meanOf(costs.get(hub) ?? [], 'whole'));
  for (const [at, share] of SHARES.entries()) {
    const bytes = bytesBy.get(`/${share}`);
    if (!bytes) throw new Error(`No spans came at a share of ${share}.`);
    const cost = on[at] ?? NaN;
    const sent = (bytes / (hubs[at + 1]?.calls ?? NaN)).toFixed(0);
    const detail = `${cost.toFixed(0)} µs against ${off.toFixed(0)}; ${sent} bytes of spans`;
    console.log(`CPU per call with ${share * 100}% sampled, × with traces off: ${(cost / off).toFixed(2)} (${detail})`);
  }

  // A cost near nothing would drown in the noise of CPU times, so this counts.
  const counts: number[] = [];
  for (const hub of hubs) counts.push(await tracingPerCall(hub));
  const [whenOff = NaN, ...whenOn] = counts;
  if (whenOn.includes(0)) throw new Error('The count does not see the code of tracing.');
  const others = whenOn.map((count, at) => `${count.toFixed(0)} at a share of ${SHARES[at]}`).join(', ');
  report('Functions of tracing run per call, with traces off', whenOff, 0.1, `(${others})`);
} finally {
  await Promise.all(hubs.map(retire)).finally(() => collector.close());
}
