import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { truncate } from 'node:fs/promises';
import { request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { apiAt } from '../support/api.ts';
import { isAlive, stopCommands } from '../support/command.ts';
import { prepareStorage } from '../support/database.ts';
import { KEY, startHubProcess } from '../support/hub-process.ts';
import { bearer, fixture, textOf } from '../support/hub.ts';
import { scrape, SCRAPED } from '../support/metrics.ts';
import { scriptedServer } from '../support/scripted-server.ts';
import { times } from '../support/supervision.ts';
import { cleanUp, until } from '../support/upstreams.ts';
import {
  exchange,
  initialize,
  message,
  modernRequest,
  openSession,
  openStream,
  post,
  send,
  STATELESS,
  toolCall,
} from '../support/wire.ts';

const MIB = 2 ** 20;
const HEAP_MIB = 384;
/** Of resident memory, with buffers and the embedded database. Beyond it the hub is killed, as in a container. */
const CAP_MIB = 1280;
/** More than the hub could hold. */
const FLOOD_MIB = 2048;
const AN_HOUR_MS = 3_600_000;
const ELICITATION = { message: 'Well?', requestedSchema: { type: 'object', properties: {} } };

/** Answers a call with one line of as many MiB as it is asked for, and ends that line only if it is asked to. */
const FLOODER = `
  const write = (text) => new Promise((resolve) => process.stdout.write(text, resolve));
  const answer = async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    const head = '{"jsonrpc":"2.0","id":' + JSON.stringify(id);
    if (method === 'server/discover') return write(head + ',"error":{"code":-32601,"message":"No."}}\\n');
    const tools = [{ name: 'flood', inputSchema: { type: 'object' } }];
    const basics = { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'f' }, tools };
    if (method !== 'tools/call') return write(head + ',"result":' + JSON.stringify(basics) + '}\\n');
    await write('\\n' + head + ',"result":{"content":[{"type":"text","text":"');
    const chunk = Buffer.alloc(2 ** 20, 'x');
    for (let sent = 0; sent < params.arguments.mib; sent++) await write(chunk);
    if (params.arguments.ends) await write('"}]}}\\n');
  };
  let turn = Promise.resolve();
  readline.createInterface(process.stdin).on('line', (line) => (turn = turn.then(() => answer(line))));`;

const key = bearer(KEY);
const timings = {};
let storage, hub, mcp, scripted, capTimer;
let peakMib = 0;

function enforceCap() {
  if (!isAlive(hub.pid)) return;
  peakMib = Math.round(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${hub.pid}/status`, 'utf8'))[1] / 1024);
  if (peakMib > CAP_MIB) void hub.stop('SIGKILL');
}

beforeAll(async () => {
  storage = await prepareStorage();
  scripted = await scriptedServer('legacy', {
    'resources/list': () => ({ resources: [] }),
    'resources/templates/list': () => ({ resourceTemplates: [{ name: 'any', uriTemplate: 'file:///{name}' }] }),
    'prompts/list': () => ({ prompts: [] }),
    // Asks as many questions as it is told to, and never ends.
    'tools/call': ({ arguments: { questions } }, tell) =>
      new Promise(() =>
        times(questions, () => tell({ id: randomUUID(), method: 'elicitation/create', params: ELICITATION })),
      ),
  });
  const mcpServers = {
    a: fixture(),
    held: fixture(),
    narrow: { ...fixture(), maxConcurrency: 1 },
    deaf: fixture(),
    own: { ...fixture(), isolation: 'session', maxIsolated: 2 },
    flooder: { command: process.execPath, args: ['-e', FLOODER] },
    scripted: scripted.entry,
  };
  const systemConfig = {
    calls: { timeoutMs: AN_HOUR_MS, shutdownGraceMs: 0 },
    servers: { probeIntervalMs: AN_HOUR_MS },
    signIn: { tokenLifetimeMs: AN_HOUR_MS },
  };
  const node = [process.execPath, `--max-old-space-size=${HEAP_MIB}`];
  hub = await startHubProcess(storage, { mcpServers, systemConfig }, { node, variables: SCRAPED });
  mcp = `${hub.url}/mcp`;
  capTimer = setInterval(enforceCap, 100);
  for (const name of Object.keys(mcpServers)) await hub.admin.post(`servers/${name}/start?wait=ready`);
});

afterEach(async () => {
  enforceCap();
  expect(peakMib).toBeLessThanOrEqual(CAP_MIB);
  expect(textOf((await hub.call('a-echo', { text: 'still here' })).json.result)).toBe('still here');
  expect(hub.logged('error').filter(({ err }) => err)).toEqual([]);
});

afterAll(async () => {
  clearInterval(capTimer);
  console.log({ refusedInMs: timings, peakMib });
  await stopCommands();
  await cleanUp();
  await storage?.dispose();
});

/** The time is only reported. What shows a refusal to be quick is that it comes while all that fills the limit stays. */
async function expectRefusal(attempt, words: string) {
  const began = performance.now();
  const { text } = await attempt();
  timings[words] = Math.round(performance.now() - began);
  expect(text.slice(0, 1000)).toContain(words);
}

/** Posts a body of no stated length, until the answer comes. */
function flood(url, headers) {
  const chunk = Buffer.alloc(MIB, ' ');
  let sentMib = 0;
  const body = Readable.from(
    (function* () {
      while (sentMib++ < FLOOD_MIB) yield chunk;
    })(),
    { objectMode: false },
  );
  return new Promise((resolve, reject) => {
    const options = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } };
    const request = httpRequest(url, options, async (response) => {
      resolve({ text: await readText(response), sentMib });
      request.destroy();
    });
    body.pipe(request.on('error', reject));
  });
}

/** A key of its own, whose deletion ends whatever the test has left open. */
async function withKey(work, more = {}) {
  const { id, token } = await hub.admin.post('keys', { name: randomUUID(), grant: { all: true }, ...more });
  try {
    await work(bearer(token));
  } finally {
    await hub.admin.delete(`keys/${id}`);
    await until(async () => (await openRequests()) === 0);
  }
}

const openRequests = async () => (await scrape(hub.url)).sum('toolway_mcp_requests_in_flight');

/** Opens this many calls that never end, a hundred to a request. */
async function hold(count, server, headers) {
  const sleepers = () => times(100, () => toolCall(`${server}-sleep`, { ms: AN_HOUR_MS }, randomUUID()));
  for (let sent = 0; sent < count; sent += 100) post(mcp, sleepers(), headers).catch(() => undefined);
  await until(async () => (await openRequests()) >= count, 120_000);
}

async function inTurns(count, work, atOnce = 20) {
  let next = 0;
  await Promise.all(
    times(atOnce, async () => {
      while (next < count) await work(next++);
    }),
  );
}

describe(`with ${CAP_MIB} MiB of memory, the hub refuses and goes on:`, () => {
  test.each([
    ['an MCP request', 'mcp', () => key, 'limits.requestBytes'],
    ['a REST body', 'api/v1/groups', () => bearer(hub.admin.token), 'limit of 16777216 bytes.'],
    ['a body before sign-in', 'api/v1/auth/login', () => ({}), 'limit of 16384 bytes'],
  ])('%s that does not end', async (_, path, headers, words) => {
    await expectRefusal(() => flood(`${hub.url}/${path}`, headers()), words);
    for (const { text, sentMib } of await Promise.all(times(8, () => flood(`${hub.url}/${path}`, headers())))) {
      expect(text).toContain(words);
      expect(sentMib).toBeLessThan(FLOOD_MIB / 8);
    }
  });

  test('headers, nesting, values, a batch and a URI', async () => {
    const stateless = { ...key, ...STATELESS };
    const nested = '['.repeat(7 * MIB) + ']'.repeat(7 * MIB);
    await expectRefusal(() => post(mcp, message('ping'), { ...key, padding: 'x'.repeat(20_000) }), 'headers_too_large');
    await expectRefusal(() => post(mcp, nested, stateless), 'limits.jsonDepth');
    await expectRefusal(() => hub.admin.send('POST', 'groups', nested), 'limit of 256 levels');
    const many = `[${'{},'.repeat(5 * MIB)}{}]`;
    await expectRefusal(() => hub.admin.send('POST', 'groups', many), 'more than 100000 values');
    await expectRefusal(() => post(mcp, many, stateless), '100 messages at most');
    const uri = `file:///${'x'.repeat(8 * MIB)}`;
    await expectRefusal(() => post(mcp, message('resources/read', { uri }), stateless), '8192');
  });

  test("a server's message", async () => {
    expect(textOf((await hub.call('flooder-flood', { mib: 63, ends: true })).json.result)).toHaveLength(63 * MIB);
    await expectRefusal(() => hub.call('flooder-flood', { mib: FLOOD_MIB }), 'limits.upstreamMessageBytes');
    // This reply comes after the rest of the flood.
    expect(textOf((await hub.call('flooder-flood', { mib: 1, ends: true })).json.result)).toHaveLength(MIB);
  });

  test('open requests in a session', () =>
    withKey(async (own) => {
      const session = await openSession(mcp, own, '2025-03-26');
      await hold(1000, 'held', session.headers);
      await expectRefusal(() => session.post(toolCall('a-pid')), 'session has 1000 requests open');
    }));

  test('open requests of a key', () =>
    withKey(async (own) => {
      await hold(10_000, 'held', { ...own, ...STATELESS });
      await expectRefusal(() => post(mcp, toolCall('a-pid'), { ...own, ...STATELESS }), 'key has 10000 requests open');
      expect((await hub.call('a-pid')).json).toHaveProperty('result');
    }));

  test('calls that wait for a server', () =>
    withKey(async (own) => {
      await hold(1000, 'narrow', { ...own, ...STATELESS });
      void post(mcp, toolCall('narrow-pid'), { ...own, ...STATELESS });
      await until(async () => (await openRequests()) === 1001);
      await expectRefusal(() => hub.call('narrow-pid'), '1000 calls are waiting');
    }));

  test('input that a server does not read', () =>
    withKey(async (own) => {
      const call = (name, args) => post(mcp, toolCall(name, args), { ...own, ...STATELESS });
      const text = 'x'.repeat(12 * MIB);
      const calls = [['deaf-sleep', { ms: AN_HOUR_MS, block: true }], ...times(3, () => ['deaf-echo', { text }])];
      for (const [at, [name, args]] of calls.entries()) {
        void call(name, args);
        await until(async () => (await openRequests()) === at + 1);
      }
      await inTurns(120, () => expectRefusal(() => call('deaf-echo', { text }), 'not reading its input'), 2);
    }));

  test('a stream that its client does not read', async () => {
    const stream = await send(`${hub.url}/sse`, { method: 'GET', headers: key });
    const [, path] = /data: (.*)/.exec(String((await stream.body[Symbol.asyncIterator]().next()).value));
    stream.body.on('error', () => undefined);
    let sentMib = 0;
    while ((await post(hub.url + path, toolCall('a-blob', { bytes: 4 * MIB }, sentMib), key)).status === 202) {
      expect((sentMib += 4)).toBeLessThan(128);
      await until(async () => (await openRequests()) === 0);
    }
    expect(sentMib).toBeGreaterThanOrEqual(64);
  });

  test('questions of a call', () =>
    withKey(async (own) => {
      const { headers } = await openSession(mcp, own, undefined, { elicitation: {} });
      const body = toolCall('scripted-run', { questions: 101 });
      const stream = await openStream(mcp, { method: 'POST', headers, body });
      await until(() => scripted.answers().length > 0 && stream.messages.length >= 100);
      expect(stream.messages).toHaveLength(100);
      expect(scripted.answers()[0].message.error.message).toContain('too many questions');
    }));

  test('questions of a session, and of an instance', () =>
    withKey(async (own) => {
      const sessions = await Promise.all(times(11, () => openSession(mcp, own, undefined, { elicitation: {} })));
      const run = (questions) => toolCall('scripted-run', { questions }, randomUUID());
      const fill = async ({ headers }) => {
        const stream = await openStream(mcp, { method: 'POST', headers, body: run(100) });
        await until(() => stream.messages.length === 100);
      };
      const askOneMore = async (session, words) => {
        const refusals = () => scripted.answers().filter(({ message }) => message.error?.message.includes(words));
        const { length } = refusals();
        session.post(run(1)).catch(() => undefined);
        await until(() => refusals().length === length + 1);
      };
      await fill(sessions[0]);
      await askOneMore(sessions[0], 'client has 100 questions open');
      await Promise.all(sessions.slice(1, 10).map(fill));
      await askOneMore(sessions[10], 'too many questions');
    }));

  test('parked calls', () =>
    withKey(async (own) => {
      const params = { name: 'scripted-run', arguments: { questions: 1 } };
      const { headers, ...request } = modernRequest('tools/call', params, { elicitation: {} });
      const park = () => exchange(mcp, { ...request, headers: { ...headers, ...own } });
      await inTurns(200, async () => expect((await park()).text).toContain('input_required'));
      await expectRefusal(park, 'Too many calls wait for input');
    }));

  test('subscriptions of a client', () =>
    withKey(async (own) => {
      const session = await openSession(mcp, own);
      const subscribe = (number) => session.post(message('resources/subscribe', { uri: `file:///${number}` }, number));
      await inTurns(1000, async (number) => expect((await subscribe(number)).json).toHaveProperty('result'));
      await expectRefusal(() => subscribe(1000), '1000 resources at most');
    }));

  test('instances of a server', async () => {
    const instances = times(40_000, (number) => ({ id: `copy-${number}` }));
    await expectRefusal(
      () => hub.admin.send('PUT', 'servers/many', { ...fixture(), instances }),
      'must be at most 100',
    );
  });

  test('copies of an isolated server', () =>
    withKey(async (own) => {
      const visit = async () => (await openSession(mcp, own)).post(toolCall('own-pid'));
      await inTurns(2, async () => expect((await visit()).json).toHaveProperty('result'));
      await expectRefusal(visit, 'are taken');
    }));

  test.each(['callsPerMinute', 'callsPerDay'])('%s', (limit) =>
    withKey(
      async (own) => {
        const call = () => post(mcp, toolCall('a-pid'), { ...own, ...STATELESS });
        expect((await call()).json).toHaveProperty('result');
        await inTurns(1000, () => expectRefusal(call, limit));
      },
      { limits: { [limit]: 1 } },
    ),
  );

  test('listeners to events', async () => {
    const listen = { method: 'GET', headers: bearer(hub.admin.token) };
    const streams = await Promise.all(times(200, () => openStream(`${hub.url}/api/v1/events`, listen)));
    await expectRefusal(() => exchange(`${hub.url}/api/v1/events`, listen), '200 event streams');
    for (const stream of streams) stream.close();
  });

  test('failed sign-ins', async () => {
    const guess = () => apiAt(hub.url).send('POST', 'auth/login', { username: 'nobody', password: 'a wrong one' });
    await inTurns(5, async () => expect((await guess()).status).toBe(401), 1);
    await inTurns(200, () => expectRefusal(guess, 'too_many_requests'));
  });

  test('sessions', () =>
    withKey(async (own) => {
      const open = () => post(mcp, initialize(), own);
      await inTurns(10_100, async () => expect([200, 503]).toContain((await open()).status));
      expect((await hub.admin.get('status')).clients).toBeLessThanOrEqual(10_000);
      // On a slow machine the first ones have been idle for long enough to give up their places, but not the last 100.
      await hub.admin.patch('settings', { 'limits.sessions': 100 });
      await expectRefusal(open, 'limits.sessions');
    }));

  test('the config file', async () => {
    // It is sparse, and so takes no room on the disk.
    await truncate(join(storage.dataDir, 'mcp_settings.json'), FLOOD_MIB * MIB);
    await until(async () => JSON.stringify((await hub.admin.get('status')).configFile).includes('limit of 16 MiB'));
  });
});
