import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { request } from 'undici';
import { stopCommands } from '../support/command.ts';
import { prepareBareStorage, prepareServerStorage, runSql } from '../support/database.ts';
import { KEY, startHubProcess } from '../support/hub-process.ts';
import { bearer, textOf } from '../support/hub.ts';
import { startLoad } from '../support/load.ts';
import { startNginx } from '../support/nginx.ts';
import { startOwnPostgres } from '../support/own-postgres.ts';
import { recorded, times } from '../support/supervision.ts';
import { until } from '../support/upstreams.ts';
import { exchange, message, modernRequest, openSession, openStream, post, STATELESS } from '../support/wire.ts';

const DELAY_S = 2;
const SECRET_KEY = randomBytes(32).toString('hex');

const key = bearer(KEY);
const server = recorded();
const config = { mcpServers: { a: server.entry } };
const storages = [];
let postgres, nginx, client, load;

afterAll(async () => {
  await load?.stop();
  await client?.close();
  await nginx?.stop();
  await stopCommands();
  await Promise.allSettled(storages.map((storage) => storage.dispose()));
  await postgres?.remove();
});

const startReplica = (at: number, variables = {}) =>
  startHubProcess(storages[at], config, {
    variables: {
      ...storages[0].variables,
      ...nginx.replicas[at],
      TOOLWAY_SECRET_KEY: SECRET_KEY,
      TOOLWAY_REPLICA_NAME: `replica-${at}`,
      ...variables,
    },
  });

const addressOf = (at: number) => `127.0.0.1:${nginx.replicas[at].PORT}`;

/** Resolves when nginx has had another 50 requests answered by each of these replicas. */
async function served(...replicas: number[]) {
  const { length } = await nginx.requests();
  await until(async () => {
    await sleep(200);
    const fresh = (await nginx.requests()).slice(length).filter(({ status }) => status === 200);
    return replicas.every((at) => fresh.filter(({ upstreams }) => upstreams.endsWith(addressOf(at))).length >= 50);
  }, 60_000);
}

/** A long call that is known to be running on this replica. */
async function callHeldBy({ url }, ms: number) {
  const body = message('tools/call', { name: 'a-sleep', arguments: { ms }, _meta: { progressToken: 1 } });
  const stream = await openStream(`${url}/mcp`, { method: 'POST', headers: { ...key, ...STATELESS }, body });
  await stream.find(Boolean);
  return async () => (await until(() => stream.isClosed), stream.messages.at(-1).result);
}

/** A caller of each kind. No session keeps to a replica. */
async function callers(mcp: string) {
  const session = await openSession(mcp, key);
  client = new Client({ name: 'test', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(mcp), { requestInit: { headers: key } }));
  const kinds = [
    session.post,
    (call) => post(mcp, call, { ...key, ...STATELESS }),
    async ({ params }) => ({ json: { result: await client.callTool(params) } }),
    async (call) => (await openSession(mcp, key)).post(call),
    ({ params }) => {
      const { headers, ...modern } = modernRequest('tools/call', params);
      return exchange(mcp, { ...modern, headers: { ...headers, ...key } });
    },
  ];
  return times(15, (caller) => kinds[caller % kinds.length]);
}

test('behind nginx, a killed replica fails only its calls in flight, and a rolling restart none', async () => {
  [postgres, nginx] = await Promise.all([startOwnPostgres(), startNginx()]);
  storages.push(await prepareServerStorage(postgres.url), await prepareBareStorage());
  // One leaves with a delay and one without: nginx needs none.
  const replicas = await Promise.all([startReplica(0), startReplica(1, { TOOLWAY_SHUTDOWN_DELAY: String(DELAY_S) })]);
  const senders = await callers(`${nginx.url}/mcp`);
  load = startLoad(senders, 'a-echo');
  await served(0, 1);

  const lostCall = await callHeldBy(replicas[0], 60_000);
  const sparedCall = await callHeldBy(replicas[1], 3000);
  await replicas[0].stop('SIGKILL');
  const deadAt = performance.now();
  expect(await lostCall()).toBeUndefined();
  expect(textOf(await sparedCall())).toBe('slept 3000');
  await served(1);
  replicas[0] = await startReplica(0);
  await served(0, 1);
  await load.stop();

  const { failures, answered } = load;
  expect(failures.filter(({ beganAt }) => beganAt > deadAt)).toEqual([]);
  expect(failures.length).toBeLessThanOrEqual(senders.length);
  const refused = (await nginx.requests()).filter(({ uri, status }) => uri !== '/' && status >= 400);
  expect(refused.filter(({ status, upstreams }) => status !== 502 || upstreams !== addressOf(0))).toEqual([]);

  const rollingFrom = new Date();
  load = startLoad(senders, 'a-echo');
  for (const at of [0, 1]) {
    const longCall = await callHeldBy(replicas[at], 4000);
    const exitCode = replicas[at].stop();
    if (at === 1) {
      const readiness = () => request(`${replicas[at].url}/health/ready`).then(({ body }) => body.json());
      await until(async () => (await readiness()).code === 'not_ready');
    }
    expect(await exitCode).toBe(0);
    expect(textOf(await longCall())).toBe('slept 4000');
    expect(replicas[at].logged('error')).toEqual([]);
    replicas[at] = await startReplica(at);
  }
  await served(0, 1);
  await load.stop();
  console.log({ kill: { answered: answered.length, failed: failures.length }, rolling: load.answered.length });

  expect(load.failures).toEqual([]);
  const ran = server.echoes();
  expect(new Set(ran).size).toBe(ran.length);
  expect(await Promise.all(replicas.map((replica) => replica.stop()))).toEqual([0, 0]);
  const logged = `SELECT count(*)::int FROM toolway.calls WHERE at >= '${rollingFrom.toISOString()}' AND name = 'echo'`;
  expect(await runSql(storages[0].variables.DATABASE_URL, logged)).toEqual([{ count: load.answered.length }]);
}, 600_000);
