// What a call and a session cost. docs/performance.md gives the method. Fails if a target is missed or a row is lost.
import { retire, startFloor, startHub, type Gateway } from './gateways.ts';
import { bytesPerSession, changeCost, cpuPerCall, deliveryTimes, meanOf, median, type Cost } from './measures.ts';
import { report } from './report.ts';
import { databasesAtHand } from './storage.ts';

const SLICES = 21;
const TARGET = 2.5;

function reportCost(name: string, costs: Cost[], base: Cost[], target: number): void {
  const [whole, floor] = [meanOf(costs, 'whole'), meanOf(base, 'whole')];
  const typical = median(costs.map((cost, at) => cost.whole / (base[at]?.whole ?? NaN))).toFixed(2);
  report(name, whole / floor, target, `(${whole.toFixed(1)} µs against ${floor.toFixed(1)}; median slice ${typical})`);

  const [main, embedded, server] = [meanOf(costs, 'main'), meanOf(costs, 'embedded'), meanOf(costs, 'server')];
  const shown = (part: number): string => `${(part / floor).toFixed(2)}× (${part.toFixed(1)} µs)`;
  const database = embedded > 0 ? `embedded database ${shown(embedded)}` : `and apart, PostgreSQL ${shown(server)}`;
  console.log(`    main thread ${shown(main)}, V8's and Node's threads ${shown(whole - main - embedded)}, ${database}`);
}

const gateways: Gateway[] = [];
const comparisons: { name: string; hub: Gateway; base: Gateway; target: number }[] = [];

async function started<T extends Gateway>(starting: Promise<T>): Promise<T> {
  gateways.push(await starting);
  return starting;
}

try {
  const databases = databasesAtHand();
  for (const isModern of [false, true]) {
    const base = await started(startFloor(isModern));
    for (const database of databases) {
      const hub = await started(startHub(database, 10, isModern));
      const name = `CPU per ${isModern ? 'modern ' : ''}call, × the bare relay, ${database}`;
      comparisons.push({ name, hub, base, target: TARGET });
    }
  }
  const small = comparisons[0]?.hub as Gateway;
  const large = await started(startHub('embedded', 10_000));
  comparisons.push({ name: 'With 10,000 tools and keys, × with ten', hub: large, base: small, target: 1.2 });

  const costs = await cpuPerCall(gateways, SLICES);
  for (const { name, hub, base, target } of comparisons) {
    reportCost(name, costs.get(hub) ?? [], costs.get(base) ?? [], target);
  }
  report('An idle session, kB', (await bytesPerSession(small, 2000)) / 1000, 10);
  const [long = NaN, short = NaN] = await deliveryTimes(small, [20, 2]);
  report('Time per MB of a 20 MB result, × of a 2 MB one', long / short, 2, `(${(long * 20).toFixed(0)} ms in all)`);
  console.log(
    `Adding a key to 10,000 takes ${((await changeCost(large)).main / 1000).toFixed(0)} ms of the main thread`,
  );
} finally {
  for (const outcome of await Promise.allSettled(gateways.map(retire))) {
    if (outcome.status === 'fulfilled') continue;
    console.error(outcome.reason);
    process.exitCode = 1;
  }
}
