// Start-up, added latency and memory at two sizes. docs/performance.md gives the method. Fails if a row is lost.
import { retire } from '../relay/gateways.ts';
import { changeCost, type Cost } from '../relay/measures.ts';
import { databasesAtHand, prepareStorage, type DatabaseKind } from '../relay/storage.ts';
import { crowdCost, listCost, openSessions, pacedCalls, warmUp } from './measures.ts';
import { startSizedHub, type Size, type SizedHub } from './sized-hub.ts';

const USUAL: Size = { servers: 20, sessions: 100 };
const TENFOLD: Size = { servers: 200, sessions: 1000 };
const CROWD = 3000;

const show = (name: string, figures: string): void => console.log(`  ${name.padEnd(28)}${figures}`);
const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(0)} MB`;

const percentile = (values: number[], percent: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? NaN;

function cpu({ whole, main, server }: Cost): string {
  const apart = server > 0 ? `; and apart, PostgreSQL ${server.toFixed(0)}` : '';
  return `${whole.toFixed(0)} µs (main thread ${main.toFixed(0)}${apart})`;
}

const showStart = (name: string, { startMs }: SizedHub): void =>
  show(name, `serves after ${seconds(startMs.serving)}, all servers up after ${seconds(startMs.allUp)}`);

async function showUse(hub: SizedHub, size: Size, withCrowd: boolean): Promise<void> {
  const clients = await openSessions(hub, size.sessions);
  await warmUp(hub, clients);
  const { through, direct, cost } = await pacedCalls(hub, clients);
  for (const percent of [50, 99]) {
    const [whole, base] = [percentile(through, percent), percentile(direct, percent)];
    show(
      `Added latency, p${percent}`,
      `${(whole - base).toFixed(2)} ms (${whole.toFixed(2)} against ${base.toFixed(2)})`,
    );
  }
  show(`CPU per call at ${size.sessions} a second`, cpu(cost));
  show(
    'Memory in use',
    `${megabytes(await hub.read('resident'))} resident, ${megabytes(await hub.read('heap'))} live heap`,
  );
  const list = await listCost(hub);
  show('A list of all tools', `${(list.bytes / 1000).toFixed(0)} kB, ${cpu(list.cost)}`);
  show('Adding a key', cpu(await changeCost(hub)));
  if (withCrowd) {
    const { opening, heap, idle } = await crowdCost(hub, CROWD);
    show('One more client', `${(heap / 1000).toFixed(1)} kB of heap, and to connect ${cpu(opening)}`);
    show(`Idle with ${size.sessions + CROWD} clients`, `${(100 * idle).toFixed(1)}% of a core`);
  }
  for (const client of clients) client.close();
}

async function measure(database: DatabaseKind, size: Size, withCrowd: boolean): Promise<void> {
  const storage = await prepareStorage(database);
  let hub: SizedHub | undefined;
  try {
    hub = await startSizedHub(size, storage);
    console.log(`${size.servers} servers, ${hub.tools.length} tools, ${size.sessions} sessions, ${database}`);
    showStart('The first start', hub);
    await hub.stop();
    hub = await startSizedHub(size, storage);
    showStart('A later start', hub);
    show('Memory after the start', `${megabytes(await hub.read('resident'))} resident`);
    await showUse(hub, size, withCrowd);
  } catch (error) {
    await hub?.stop();
    await storage.dispose();
    throw error;
  }
  const log = await retire(hub);
  if (log) show('A row of the call log', `${(log.bytes / log.rows).toFixed(0)} bytes`);
}

const databases = databasesAtHand();
for (const database of databases) {
  await measure(database, USUAL, false);
  await measure(database, TENFOLD, database === databases.at(-1));
}
