import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { NestFactory } from '@nestjs/core';
import { createLogger, Environment, EnvironmentModule } from '@toolway/environment';
import { CancelSignal, resultOf } from '@toolway/protocol';
import { connectionSchema } from '@toolway/servers';
import { Connector, UpstreamsModule } from '@toolway/upstreams';

export const FIXTURE = fileURLToPath(new URL('../fixtures/fixture-server.mjs', import.meta.url));

export const SDK_FIXTURE = fileURLToPath(new URL('../fixtures/conformance/main.mjs', import.meta.url));

const cleanUps = [];

/** For `afterEach`: ends all that this module has started. */
export async function cleanUp() {
  for (const step of cleanUps.splice(0).reverse()) await step();
}

export async function until(condition, patienceMs = 30_000) {
  const deadline = Date.now() + patienceMs;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never became true: ${condition}`);
    await sleep(10);
  }
}

export const stdio = (command, args = [], more = {}) =>
  connectionSchema.parse({ type: 'stdio', command, args, ...more });
export const fixture = (flags = [], more = {}) => stdio(process.execPath, [FIXTURE, ...flags], more);
export const script = (source, more = {}) => stdio(process.execPath, ['-e', source], more);
export const remote = (type, url, headers = {}, more = {}) => connectionSchema.parse({ type, url, headers, ...more });

export const HUB_ID = '0123456789abcdef';

/** A client's call, which records what it is told and asked. */
export function callerOf({ answer = () => resultOf({}), ...more } = {}) {
  const caller = {
    client: {},
    revision: '2025-11-25',
    capabilities: {},
    headers: {},
    signal: new CancelSignal(),
    told: [],
    asked: [],
    notify: (method, params) => caller.told.push({ method, params: JSON.parse(params) }),
    async ask(method, params, signal) {
      const question = { method, params: JSON.parse(params), signal };
      caller.asked.push(question);
      return answer(question);
    },
    ...more,
  };
  return caller;
}

/** Opens a connection from a hub that has these variables and a PATH. */
export async function open(connection, { variables = {}, ...options } = {}) {
  const environment = new Environment({}, { PATH: process.env.PATH, ...variables });
  const root = {
    module: UpstreamsModule,
    imports: [EnvironmentModule.forRoot(environment, createLogger(environment))],
  };
  const context = await NestFactory.createApplicationContext(root, { logger: false, abortOnError: false });
  cleanUps.push(() => context.close());

  const output = [];
  const notifications = [];
  const health = [];
  const upstream = context.get(Connector).open(connection, {
    hub: { id: HUB_ID, credentialHeader: () => 'Authorization' },
    memory: {},
    startTimeoutMs: 30_000,
    maxMessageBytes: 64 * 2 ** 20,
    install: { npmRegistry: '', pythonIndexUrl: '' },
    probeTimes: () => ({ intervalMs: 60_000, timeoutMs: 1000 }),
    onHealth: (found) => health.push(found),
    onNotification: ({ method }) => notifications.push(method),
    onOutput: (line) => output.push(line),
    ...options,
  });
  cleanUps.push(() => upstream.close());

  const call = (name, args = {}, more = {}) =>
    upstream.request('tools/call', JSON.stringify({ name, arguments: args }), { timeoutMs: 30_000, ...more });
  const text = async (...args) => (await call(...args)).value.content[0].text;
  return { upstream, output, notifications, health, call, text, json: async (name) => JSON.parse(await text(name)) };
}

export async function connect(connection, options) {
  const opened = await open(connection, options);
  return { ...opened, handshake: await opened.upstream.ready };
}

/** Why a connection does not become ready. */
export async function failureOf(connection, options) {
  return connect(connection, options).then(
    () => Promise.reject(new Error('It became ready.')),
    ({ message }) => message,
  );
}

/** Runs Node on a server that prints its address. */
export async function serve(...args) {
  const child = spawn(process.execPath, args, { env: {}, stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(child, 'exit');
  const stop = () => (child.kill('SIGKILL'), exited);
  cleanUps.push(stop);
  const url = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => line.startsWith('http://') && resolve(line));
    exited.then(() => reject(new Error(`${args.join(' ')} exited.`)));
  });
  return { url, stop };
}

/** A loopback server that records its requests. */
export async function listen(handle) {
  const requests = [];
  const server = createServer((incoming, response) => {
    readText(incoming).then(
      (body) => {
        const { method, url, headers } = incoming;
        const request = { method, url, headers, message: body ? JSON.parse(body) : {} };
        requests.push(request);
        handle(request, response);
      },
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  cleanUps.push(stop);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, stop };
}

export const replyTo = (id, result = {}) => JSON.stringify({ jsonrpc: '2.0', id, result });
export const openStream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });
export const sendEvent = (response, message) =>
  response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`);
