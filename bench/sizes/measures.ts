import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../relay/client.ts';
import { costPer, pick, SETTLE_MS, spentBy, type Cost } from '../relay/measures.ts';
import { scrape } from '../relay/processes.ts';
import { DirectClient } from './direct-client.ts';
import type { SizedHub } from './sized-hub.ts';

const WARM_UP_CALLS = 20_000;
const WARM_UP_CLIENTS = 32;
const ROUNDS = 4;
const HUB_SECONDS = 4;
const DIRECT_SECONDS = 1;
const LISTS = 200;
/** Each stream gets one keep-alive in this time, and each server one probe. */
const IDLE_MS = 15_000;

type Caller = Pick<Client, 'call'>;

let serial = 0;

/** Milliseconds. */
async function timeCall(caller: Caller, tools: readonly string[]): Promise<number> {
  const text = `call ${serial}`;
  const began = performance.now();
  const echoed = await caller.call(pick(tools, serial++), { text });
  if (echoed !== text) throw new Error(`"${text}" came back as "${echoed}".`);
  return performance.now() - began;
}

/** Each caller calls once a second, at a moment of its own, so a pause of the hub delays all who call during it. */
async function timePacedCalls(callers: Caller[], tools: readonly string[], seconds: number): Promise<number[]> {
  const times: number[] = [];
  const began = performance.now();
  const run = async (caller: Caller, at: number): Promise<void> => {
    for (let second = 0; second < seconds; second++) {
      await sleep(Math.max(began + 1000 * (second + at / callers.length) - performance.now(), 1));
      times.push(await timeCall(caller, tools));
    }
  };
  await Promise.all(callers.map(run));
  return times;
}

/** Takes the keys in turn. */
export async function openSessions(hub: SizedHub, count: number): Promise<Client[]> {
  const clients: Client[] = [];
  while (clients.length < count) {
    const client = await new Client(hub).initialize(pick(hub.keys, clients.length));
    clients.push(await client.listen());
  }
  return clients;
}

export async function warmUp(hub: SizedHub, clients: Client[]): Promise<void> {
  let left = WARM_UP_CALLS;
  const run = async (client: Client): Promise<void> => {
    while (left-- > 0) await timeCall(client, hub.tools);
  };
  await Promise.all(clients.slice(0, WARM_UP_CLIENTS).map(run));
  hub.calls += WARM_UP_CALLS;
  await sleep(SETTLE_MS);
}

/** The times of calls through the hub and straight to a server, in turns, and all the hub's CPU meanwhile, per call. */
export async function pacedCalls(
  hub: SizedHub,
  clients: Client[],
): Promise<{ through: number[]; direct: number[]; cost: Cost }> {
  const server = new DirectClient(hub.serverArgs);
  try {
    await timeCall(server, hub.tools);
    const directCallers = clients.map(() => server);
    const [through, direct]: [number[], number[]] = [[], []];
    const before = await spentBy(hub);
    for (let round = 0; round < ROUNDS; round++) {
      // One scrape in 16 seconds is about what Prometheus does, and calls wait for it.
      const scraped = round === 0 && sleep(1000).then(() => scrape(hub));
      const [times] = await Promise.all([timePacedCalls(clients, hub.tools, HUB_SECONDS), scraped]);
      through.push(...times);
      direct.push(...(await timePacedCalls(directCallers, hub.tools, DIRECT_SECONDS)));
    }
    hub.calls += through.length;
    return { through, direct, cost: costPer(through.length, before, await spentBy(hub)) };
  } finally {
    server.close();
  }
}

export async function listCost(hub: SizedHub): Promise<{ bytes: number; cost: Cost }> {
  const client = await new Client(hub).initialize(pick(hub.keys, 0));
  const first = await client.listTools();
  const { result } = JSON.parse(first) as { result: { tools: unknown[] } };
  if (result.tools.length !== hub.tools.length) throw new Error(`${result.tools.length} tools were listed.`);
  const before = await spentBy(hub);
  for (let count = 0; count < LISTS; count++) {
    if ((await client.listTools()).length < first.length) throw new Error('A list was cut short.');
  }
  client.close();
  return { bytes: first.length, cost: costPer(LISTS, before, await spentBy(hub)) };
}

/** What one more client costs to connect and to hold, and the share of a core that the hub then takes with no calls. */
export async function crowdCost(hub: SizedHub, count: number): Promise<{ opening: Cost; heap: number; idle: number }> {
  const heapBefore = await hub.read('heap');
  const before = await spentBy(hub);
  const crowd = await openSessions(hub, count);
  const opened = await spentBy(hub);
  await sleep(IDLE_MS);
  const idle = ((await hub.read('cpu')) - opened.whole) / 1000 / IDLE_MS;
  const heap = ((await hub.read('heap')) - heapBefore) / count;
  for (const client of crowd) client.close();
  return { opening: costPer(count, before, opened), heap, idle };
}
