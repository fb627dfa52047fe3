// How closely two replicas agree. docs/replicas.md gives the method. Fails if a stated bound is missed.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Running } from '../relay/processes.ts';
import { report } from '../relay/report.ts';
import { databasesAtHand } from '../relay/storage.ts';
import { startPair, type Pair } from './pair.ts';

const REVOCATIONS = 10;
const RUNS_TO_A_LIMIT = 3;
/** On each replica. */
const CALLS_PER_SECOND = 100;
const ALLOWED = 400;
const HOPS = 500;
const LIMITED = -31005;

type Outcome = 'answered' | 'limited' | 'unknown key';

async function call({ url }: Running, key: string, server = 'shared'): Promise<Outcome> {
  const params = { name: `${server}-tool_0`, arguments: { text: 'hi' } };
  const response = await fetch(url, {
    method: 'POST',
    headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json', 'x-mcp-session-mode': 'stateless' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  });
  const answer = (await response.json()) as { result?: object; error?: { code: number } };
  if (response.status === 401) return 'unknown key';
  if (answer.error?.code === LIMITED) return 'limited';
  if (!answer.result) throw new Error(`A wrong answer: ${JSON.stringify(answer)}`);
  return 'answered';
}

/** Both replicas know it, and it has made no call. */
async function newKey(pair: Pair, limits = {}): Promise<{ id: string; token: string }> {
  const made = await pair.send('POST', 'keys', { name: randomUUID(), grant: { all: true }, limits });
  const key = JSON.parse(made) as { id: string; token: string };
  const headers = { authorization: `Bearer ${key.token}` };
  while ((await fetch(pair.other.url, { method: 'DELETE', headers })).status === 401) await sleep(20);
  return key;
}

/** From the request to one replica until the other refuses the key. */
async function secondsToRevoke(pair: Pair): Promise<number> {
  // The key has just come with a poll, so the next poll is as far off as it can be.
  const { id, token } = await newKey(pair);
  const start = performance.now();
  await pair.send('DELETE', `keys/${id}`);
  while ((await call(pair.other, token)) === 'answered') await sleep(5);
  return (performance.now() - start) / 1000;
}

/** Calls both evenly until each refuses. The calls past the limit, as seconds of one replica's calls. */
async function excessOver(pair: Pair, limit: 'callsPerDay' | 'callsPerMinute'): Promise<number> {
  const { token } = await newKey(pair, { [limit]: ALLOWED });
  await sleep(Math.random() * 1000);
  const start = performance.now();
  const admitted = async (hub: Running): Promise<number> => {
    let count = 0;
    while ((await call(hub, token)) === 'answered') {
      await sleep(Math.max(start + (++count * 1000) / CALLS_PER_SECOND - performance.now(), 0));
    }
    return count;
  };
  const [here, there] = await Promise.all([admitted(pair.leader), admitted(pair.other)]);
  const returned = limit === 'callsPerMinute' ? (ALLOWED * (performance.now() - start)) / 60_000 : 0;
  return (here + there - ALLOWED - returned) / CALLS_PER_SECOND;
}

async function worstOf(count: number, measure: () => Promise<number>): Promise<number> {
  let worst = -Infinity;
  for (let run = 0; run < count; run++) worst = Math.max(worst, await measure());
  return worst;
}

/** Without a session, the leader runs an isolated server for all. */
async function reportHop(pair: Pair): Promise<void> {
  const { token } = await newKey(pair);
  const times = new Map<Running, number[]>([pair.leader, pair.other].map((hub) => [hub, []]));
  for (let round = 0; round < HOPS; round++) {
    for (const [hub, taken] of times) {
      const start = performance.now();
      await call(hub, token, 'isolated');
      taken.push(performance.now() - start);
    }
  }
  const [local = NaN, far = NaN] = Array.from(times.values(), (taken) => taken.sort((a, b) => a - b)[HOPS / 2]);
  console.log(
    `A call with a hop: ${far.toFixed(1)} ms, ${(far / local).toFixed(1)} times the ${local.toFixed(1)} ms without`,
  );
}

for (const isDeaf of databasesAtHand().includes('PostgreSQL') ? [false, true] : []) {
  console.log(isDeaf ? 'Two replicas, with every notification lost' : 'Two replicas');
  const pair = await startPair(isDeaf);
  try {
    report('Seconds until a revoked key is refused', await worstOf(REVOCATIONS, () => secondsToRevoke(pair)), 2);
    for (const limit of ['callsPerDay', 'callsPerMinute'] as const) {
      const excess = await worstOf(RUNS_TO_A_LIMIT, () => excessOver(pair, limit));
      report(`Seconds of calls past ${limit}`, excess, isDeaf ? 1.3 : 0.3);
    }
    if (!isDeaf) await reportHop(pair);
  } finally {
    await pair.stop();
  }
}
