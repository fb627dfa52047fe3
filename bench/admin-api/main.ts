// `node bench/admin-api/main.ts`, after a build: what the console's busiest requests take on a large hub.
import { median } from '../relay/measures.ts';
import { startLargeHub } from './large-hub.ts';

const ROUNDS = 15;
const hub = await startLargeHub(500);

async function measure(label: string, path: string, body?: object): Promise<void> {
  const times: number[] = [];
  let length = 0;
  while (times.length < ROUNDS) {
    const began = performance.now();
    ({ length } = await hub.send(path, body));
    times.push(Math.round(performance.now() - began));
  }
  console.log(`${label}: ${times[0]} ms at first, median ${median(times)} ms, ${Math.ceil(length / 1000)} kB`);
}

try {
  const members: { server: string; alias?: string }[] = hub.names.map((server) => ({ server }));
  await measure('All servers', 'servers?limit=1000');
  await measure('Catalog, a text that fits all', 'catalog?q=records');
  await measure('Catalog, a text that fits few', 'catalog?q=server499');
  await measure('Estimate', 'groups/estimate', { mode: 'smart', members });
  await measure('Estimate, with an alias', 'groups/estimate', {
    members: members.with(0, { server: 'server0', alias: 'other' }),
  });
} finally {
  await hub.stop();
}
