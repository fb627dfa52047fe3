// `npm run bench`: what a call and a session cost. docs/performance.md gives the method. Fails if a target is missed.
import { startFloor, startHub, type Gateway } from './gateways.ts';
import { bytesPerSession, cpuPerCall, deliveryTime, median } from './measures.ts';
import { report } from './report.ts';

const SLICES = 21;

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

function reportCost(name: string, costs: number[], base: number[], target: number): void {
  const typical = median(costs.map((cost, at) => cost / (base[at] ?? NaN))).toFixed(2);
  const detail = `(${mean(costs).toFixed(1)} µs against ${mean(base).toFixed(1)}; median slice ${typical})`;
  report(name, mean(costs) / mean(base), target, detail);
}

const gateways: Gateway[] = [];
try {
  gateways.push(await startFloor());
  const small = await startHub(10);
  gateways.push(small);
  gateways.push(await startHub(10_000));
  gateways.push({ ...(await startFloor()), isModern: true });
  gateways.push({ ...(await startHub(10)), isModern: true });

  const [floorCosts = [], smallCosts = [], largeCosts = [], modernFloorCosts = [], modernCosts = []] = await cpuPerCall(
    gateways,
    SLICES,
  );
  reportCost('CPU per call, × the bare relay', smallCosts, floorCosts, 3);
  reportCost('The same for modern clients', modernCosts, modernFloorCosts, 3);
  reportCost('With 10,000 tools and keys, × with ten', largeCosts, smallCosts, 1.2);
  report('An idle session, kB', (await bytesPerSession(small, 4000)) / 1000, 10);
  const [large, modest] = [await deliveryTime(small, 20), await deliveryTime(small, 2)];
  report('Time per MB of a 20 MB result, × of a 2 MB one', large / modest, 2, `(${(large * 20).toFixed(0)} ms in all)`);
} finally {
  await Promise.all(gateways.map((gateway) => gateway.stop()));
}
