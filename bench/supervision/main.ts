// What idle servers cost, and what instances bring. docs/performance.md gives the method. Fails if a target is missed.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '../relay/client.ts';
import { ECHO_SERVER, startHubOn } from '../relay/gateways.ts';
import { report } from '../relay/report.ts';

const IDLE_SERVERS = 100;
const SETTLE_MS = 30_000;
/** A whole number of probe and sample intervals. */
const IDLE_MS = 60_000;
const CLIENTS = 16;
const SLICE_MS = 2000;
const SLICES = 5;
const KEY = 'bench-key';

const bearerKeys = [{ token: KEY, accessType: 'all' }];
const times = <T>(count: number, make: (at: number) => T): T[] => Array.from({ length: count }, (_, at) => make(at));

async function idleCost(): Promise<void> {
  const entry = { command: process.execPath, args: [ECHO_SERVER, '10'] };
  const mcpServers = Object.fromEntries(times(IDLE_SERVERS, (at) => [`s${at}`, entry]));
  const hub = await startHubOn({ mcpServers, bearerKeys }, /running at \S+\n/);
  try {
    const client = await new Client(hub).initialize(KEY);
    const callAll = async (): Promise<void> => {
      for (const name of Object.keys(mcpServers)) await client.call(`${name}-tool_0`, { text: 'hello' });
    };
    await callAll();
    await sleep(SETTLE_MS);
    const before = await hub.read('cpu');
    await sleep(IDLE_MS);
    const spentMs = ((await hub.read('cpu')) - before) / 1000;
    client.close();
    report(`${IDLE_SERVERS} idle servers, % of one core`, (100 * spentMs) / IDLE_MS, 2, `(${spentMs.toFixed(0)} ms)`);
  } finally {
    await hub.stop();
  }
}

async function scaleOut(): Promise<void> {
  const entry = { command: process.execPath, args: [fileURLToPath(new URL('slow-server.ts', import.meta.url))] };
  const mcpServers = { one: entry, four: { ...entry, instances: times(4, () => ({})) } };
  const hub = await startHubOn({ mcpServers, bearerKeys }, /(ready.*){2}/s);
  try {
    const clients = await Promise.all(times(CLIENTS, () => new Client(hub).initialize(KEY)));
    const totals = { one: { calls: 0, ms: 0 }, four: { calls: 0, ms: 0 } };
    for (let slice = 0; slice < SLICES; slice++) {
      for (const [name, total] of Object.entries(totals)) {
        const began = performance.now();
        const drive = async (client: Client): Promise<void> => {
          for (; performance.now() - began < SLICE_MS; total.calls++) {
            if ((await client.call(`${name}-wait`, {})) !== 'waited') throw new Error('A wrong answer.');
          }
        };
        await Promise.all(clients.map(drive));
        total.ms += performance.now() - began;
      }
    }
    for (const client of clients) client.close();
    const [one = NaN, four = NaN] = Object.values(totals).map(({ calls, ms }) => (1000 * calls) / ms);
    const detail = `(${four.toFixed(1)} calls a second against ${one.toFixed(1)})`;
    report('Throughput of four instances, × of one', four / one, 3.5, detail, 'at least');
  } finally {
    await hub.stop();
  }
}

await idleCost();
await scaleOut();
