import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { inAnHour } from '../support/api.ts';
import { stopCommands } from '../support/command.ts';
import { prepareStorage } from '../support/database.ts';
import { KEY, startHubProcess } from '../support/hub-process.ts';
import { bearer, fixture, textOf } from '../support/hub.ts';
import { scrape, SCRAPED } from '../support/metrics.ts';
import { recorded, times } from '../support/supervision.ts';
import { cleanUp, FIXTURE, serve, until } from '../support/upstreams.ts';
import { exchange, message, modernRequest, openSession, openStream, post, toolCall } from '../support/wire.ts';

const SOAK_MS = 1000 * Number(process.env.SOAK_SECONDS ?? 600);
const ROUNDS = 10;
const CLIENTS = 8;
const PAUSE_MS = 50;
const REPORTER = new URL('../fixtures/report-usage.mjs', import.meta.url).href;
const MIB = 2 ** 20;

const key = bearer(KEY);
const isolated = recorded();
let storage, hub, token;

afterAll(async () => {
  await stopCommands();
  await cleanUp();
  await storage?.dispose();
});

async function echo(send, server = 'local') {
  const text = randomUUID();
  const response = await send(toolCall(`${server}-echo`, { text }));
  if (!response.json?.result || textOf(response.json.result) !== text) throw new Error(response.text);
}

/** Each comes, does its work and goes, most of them without a goodbye. */
const VISITORS = {
  async polite(mcp) {
    const session = await openSession(mcp, key);
    const stream = await session.listen();
    await session.post(message('tools/list'));
    await echo(session.post);
    await session.end();
    await until(() => stream.isClosed);
  },
  async vanishing(mcp) {
    const session = await openSession(mcp, key);
    const stream = await session.listen();
    await echo(session.post, 'remote');
    stream.close();
  },
  async leavingInACall(mcp) {
    const { headers } = await openSession(mcp, key);
    const body = message('tools/call', { name: 'local-sleep', arguments: { ms: 400 }, _meta: { progressToken: 1 } });
    const stream = await openStream(mcp, { method: 'POST', headers, body });
    await stream.find(({ method }) => method === 'notifications/progress');
    stream.close();
  },
  async sse() {
    const stream = await openStream(`${hub.url}/sse`, { headers: key });
    await until(() => stream.events.length > 0);
    await echo(async (call) => {
      await post(hub.url + stream.events[0].data, call, key);
      return { json: await stream.find(({ id }) => id === call.id) };
    });
    stream.close();
  },
  async modern(mcp) {
    const keyed = (request) => ({ ...request, headers: { ...request.headers, ...key } });
    const listen = modernRequest('subscriptions/listen', { notifications: { toolsListChanged: true } });
    const stream = await openStream(mcp, keyed(listen));
    await stream.find(Boolean);
    await echo(({ params }) => exchange(mcp, keyed(modernRequest('tools/call', params))));
    stream.close();
  },
  async searching() {
    const { json } = await hub.call('search_tools', { query: `echo ${randomUUID()}` }, '/mcp/$smart');
    expect(textOf(json.result)).toContain('local-echo');
  },
  async refused(mcp) {
    expect((await post(mcp, message('ping'), bearer(randomUUID()))).status).toBe(401);
    expect((await hub.call(randomUUID())).json.error.code).toBe(-32602);
  },
  async console() {
    const stream = await openStream(`${hub.url}/api/v1/events`, { headers: bearer(token) });
    await stream.find(Boolean);
    stream.close();
  },
};

/** Has a process started for it alone. */
async function visitIsolated(mcp) {
  await echo((await openSession(mcp, key)).post, 'own');
  await sleep(4000);
}

/** What the hub holds once every client has gone, and its session and process with it. */
async function usageAtRest() {
  await until(async () => (await hub.admin.get('status')).clients === 0 && isolated.alive().length <= 1, 60_000);
  await scrape(hub.url);
  const reports = () => hub.stdout.match(/(?<=^usage ).*(?=\n)/gm) ?? [];
  const { length } = reports();
  process.kill(hub.pid, 'SIGUSR2');
  await until(() => reports().length > length);
  return JSON.parse(reports().at(-1));
}

test(
  'with clients coming and going for ten minutes, memory and handles level off',
  async () => {
    storage = await prepareStorage();
    const mcpServers = {
      local: fixture(),
      remote: { url: (await serve(FIXTURE, '--http')).url },
      own: { ...isolated.entry, isolation: 'session' },
    };
    const systemConfig = { sessions: { idleTimeoutMs: 5000 }, signIn: { tokenLifetimeMs: 3_600_000 } };
    const node = [process.execPath, '--expose-gc', '--import', REPORTER];
    hub = await startHubProcess(storage, { mcpServers, systemConfig }, { node, variables: SCRAPED });
    ({ token } = await hub.admin.post('tokens', { name: 'soak', role: 'admin', expiresAt: inAnHour() }));
    for (const name of Object.keys(mcpServers)) await hub.admin.post(`servers/${name}/start?wait=ready`);

    const mcp = `${hub.url}/mcp`;
    const kinds = Object.values(VISITORS);
    const samples = [];
    let visits = 0;
    const began = performance.now();
    for (let round = 1; round <= ROUNDS; round++) {
      const endsAt = Math.max(began + (SOAK_MS * round) / ROUNDS, performance.now() + SOAK_MS / ROUNDS / 2);
      const repeat = async (visit) => {
        while (performance.now() < endsAt) await visit(mcp).then(() => sleep(PAUSE_MS));
      };
      const visitNext = () => kinds[visits++ % kinds.length](mcp);
      await Promise.all([repeat(visitIsolated), ...times(CLIENTS, () => repeat(visitNext))]);
      samples.push({ visits, ...(await usageAtRest()) });
    }
    console.log(samples.map((sample) => JSON.stringify(sample)).join('\n'));

    const [early, late] = [samples.slice(2, 5), samples.slice(-3)];
    const least = (some, field) => Math.min(...some.map((sample) => sample[field]));
    const most = (some, field) => Math.max(...some.map((sample) => sample[field]));
    expect(hub.logged('error')).toEqual([]);
    expect(least(late, 'channels')).toBeLessThanOrEqual(most(early, 'channels'));
    expect(least(late, 'resources')).toBeLessThanOrEqual(most(early, 'resources'));
    expect(least(late, 'held') - most(early, 'held')).toBeLessThan(MIB);
    expect(least(late, 'rss') / most(early, 'rss')).toBeLessThan(1.1);
  },
  SOAK_MS + 600_000,
);
