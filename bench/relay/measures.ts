import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Client } from './client.ts';
import type { Gateway, Hub } from './gateways.ts';
import { CLI } from './processes.ts';

const CONCURRENCY = 32;
/** Slices are counted in calls, so that V8 has compiled as much on a slow machine as on a fast one. */
const SLICE_CALLS = 6000;
const WARM_UP_SLICES = 5;
const CHANGES = 3;
const DELIVERIES = 21;
/** Long enough for the call log to be written. */
export const SETTLE_MS = 1500;
/** A prime, so that a walk through keys or tools visits them all. */
const STRIDE = 7919;

export const pick = (items: readonly string[], serial: number): string => items[(serial * STRIDE) % items.length] ?? '';

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

let serial = 0;

/** Keeps 32 clients calling for one slice, and checks every answer. */
export async function drive(gateway: Gateway, keys = gateway.keys, calls = SLICE_CALLS): Promise<void> {
  let left = calls;
  const run = async (): Promise<void> => {
    const client = await new Client(gateway).initialize(pick(keys, serial++));
    while (left-- > 0) {
      const text = `call ${serial}`;
      const echoed = await client.call(pick(gateway.tools, serial++), { text });
      if (echoed !== text) throw new Error(`"${text}" came back as "${echoed}".`);
    }
    client.close();
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, run));
  gateway.calls += calls;
}

/** Microseconds of CPU. */
export interface Cost {
  /** All threads of the process. */
  readonly whole: number;
  /** The thread that relays. */
  readonly main: number;
  /** The embedded database's thread, which is part of the whole. */
  readonly embedded: number;
  /** A database server's processes, which are not. */
  readonly server: number;
}

export const meanOf = (costs: Cost[], part: keyof Cost): number =>
  costs.reduce((sum, cost) => sum + cost[part], 0) / costs.length;

export async function spentBy(gateway: Pick<Gateway, 'read' | 'storage'>): Promise<Cost> {
  return {
    whole: await gateway.read('cpu'),
    main: await gateway.read('mainCpu'),
    embedded: await gateway.read('workerCpu'),
    server: (await gateway.storage?.serverCpu()) ?? 0,
  };
}

export function costPer(count: number, before: Cost, after: Cost): Cost {
  const per = (part: keyof Cost): number => (after[part] - before[part]) / count;
  return { whole: per('whole'), main: per('main'), embedded: per('embedded'), server: per('server') };
}

/**
 * The CPU per call of each gateway, by slice. The gateways take turns, and each is charged until its next turn begins,
 * so work that it puts off is counted.
 */
export async function cpuPerCall(
  gateways: Gateway[],
  slices: number,
  warmUp = WARM_UP_SLICES,
): Promise<Map<Gateway, Cost[]>> {
  const costs = new Map(gateways.map((gateway) => [gateway, [] as Cost[]]));
  const latest = new Map<Gateway, Cost>();
  const charge = async (gateway: Gateway): Promise<Cost> => {
    const spent = await spentBy(gateway);
    const before = latest.get(gateway);
    if (before) costs.get(gateway)?.push(costPer(SLICE_CALLS, before, spent));
    return spent;
  };
  for (let slice = -warmUp; slice < slices; slice++) {
    for (const gateway of gateways) {
      const before = await charge(gateway);
      await drive(gateway);
      await gateway.scrape?.();
      if (slice >= 0) latest.set(gateway, before);
    }
  }
  await sleep(SETTLE_MS);
  for (const gateway of gateways) await charge(gateway);
  return costs;
}

/** How many functions of tracing a call runs. */
export async function tracingPerCall(gateway: Gateway): Promise<number> {
  await gateway.read('tracingCalls');
  await drive(gateway);
  return (await gateway.read('tracingCalls')) / SLICE_CALLS;
}

/** The heap that a session keeps after one call. */
export async function bytesPerSession(gateway: Gateway, count: number): Promise<number> {
  const heapAfterOpening = async (): Promise<number> => {
    const client = new Client(gateway);
    for (let opened = 0; opened < count; opened++) {
      await client.initialize(pick(gateway.keys, opened));
      await client.call(pick(gateway.tools, opened), { text: 'hello' });
    }
    client.close();
    gateway.calls += count;
    await sleep(SETTLE_MS);
    return gateway.read('heap');
  };
  // The first round brings the heap to the state in which the others leave it, but for the sessions.
  let heap = await heapAfterOpening();
  // V8 may free megabytes of its own in any one round.
  const growths: number[] = [];
  while (growths.length < 3) {
    const before = heap;
    heap = await heapAfterOpening();
    growths.push(heap - before);
  }
  return median(growths) / count;
}

/** Milliseconds per megabyte of a result of each size. They take turns, so a slow spell of the machine meets all. */
export async function deliveryTimes(gateway: Gateway, sizesMb: number[]): Promise<number[]> {
  const client = await new Client(gateway).initialize(pick(gateway.keys, 0));
  const sizes = sizesMb.map((megabytes) => ({ megabytes, times: [] as number[] }));
  for (let round = 0; round < DELIVERIES; round++) {
    for (const { megabytes, times } of sizes) {
      const bytes = megabytes * 1e6;
      const began = performance.now();
      if ((await client.call(pick(gateway.tools, 0), { bytes }))?.length !== bytes) throw new Error('A wrong length.');
      times.push((performance.now() - began) / megabytes);
    }
  }
  client.close();
  gateway.calls += DELIVERIES * sizes.length;
  return sizes.map(({ times }) => median(times));
}

/** Adding a key, which like any change makes the hub reload its configuration. */
export async function changeCost(hub: Hub): Promise<Cost> {
  const before = await spentBy(hub);
  for (let count = 0; count < CHANGES; count++) {
    const args = [CLI, 'keys', 'add', `added-${count}`, '--all', '--data-dir', hub.storage.folder];
    await promisify(execFile)(process.execPath, args, { env: {} });
  }
  return costPer(CHANGES, before, await spentBy(hub));
}
