// What reading a large call log costs, and that it delays no call. docs/performance.md gives the method.
import { Client } from '../relay/client.ts';
import { median } from '../relay/measures.ts';
import { report } from '../relay/report.ts';
import { KEY, PASSWORD, startLoggedHub } from './logged-hub.ts';

const ROUNDS = 21;
const lastWeek = new Date(Date.now() - 7 * 86_400_000).toISOString();

const READS = {
  'A page of the log': 'calls',
  'A page of a week ago': `calls?to=${lastWeek}`,
  "A page of one server's errors": 'calls?server=server3&outcome=failed',
  "A page of one key's calls": 'calls?key=key20',
  "The day's statistics": 'statistics',
  "The day's busiest tools": 'statistics/busiest',
};

async function request(url: string, init: RequestInit): Promise<unknown> {
  const response = await fetch(url, init);
  if (!response.ok) throw new Error(`${url} gave ${await response.text()}`);
  return response.json();
}

async function signIn(url: string): Promise<(path: string) => Promise<unknown>> {
  const body = JSON.stringify({ username: 'admin', password: PASSWORD });
  const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
  const { token } = (await request(`${url}/api/v1/auth/login`, init)) as { token: string };
  return (path) => request(`${url}/api/v1/${path}`, { headers: { authorization: `Bearer ${token}` } });
}

async function timeOf(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** A call that had to wait for the work would take about as long as it. */
async function reportDelay(name: string, client: Client, work: () => Promise<unknown>): Promise<void> {
  const rounds: [slowest: number, whole: number][] = [];
  for (let round = 0; round < 5; round++) {
    const over: number[] = [];
    const working = timeOf(work).then((ms) => over.push(ms));
    let slowest = 0;
    while (over.length === 0)
      slowest = Math.max(slowest, await timeOf(() => client.call('echo-tool_0', { text: 'hello' })));
    await working;
    rounds.push([slowest, over[0] ?? NaN]);
  }
  const [slowest, whole] = [median(rounds.map(([ms]) => ms)), median(rounds.map(([, ms]) => ms))];
  report(name, slowest / whole, 0.2, `(${slowest.toFixed(1)} ms against ${whole.toFixed(0)})`);
}

const small = await startLoggedHub(100_000);
const large = await startLoggedHub(1_000_000);
try {
  const [readSmall, readLarge] = [await signIn(small.url), await signIn(large.url)];
  for (const [name, path] of Object.entries(READS)) {
    const rounds: [number, number][] = [];
    for (let round = 0; round < ROUNDS; round++)
      rounds.push([await timeOf(() => readLarge(path)), await timeOf(() => readSmall(path))]);
    const [many, few] = [median(rounds.map(([ms]) => ms)), median(rounds.map(([, ms]) => ms))];
    report(`${name}, 1M rows × 100k`, many / few, 3, `(${many.toFixed(1)} ms against ${few.toFixed(1)})`);
  }

  const client = await new Client({ url: new URL(large.url) }).initialize(KEY);
  await client.call('echo-tool_0', { text: 'hello' });
  await reportDelay('Slowest call beside a full scan, × the scan', client, () => readLarge('calls?q=absent'));
  await reportDelay('Slowest call beside a sign-in, × the sign-in', client, () => signIn(large.url));
  client.close();
} finally {
  await Promise.all([small.stop(), large.stop()]);
}
