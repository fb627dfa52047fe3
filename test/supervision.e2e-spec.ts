import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { isAlive } from './support/command.ts';
import { call, fixture, startHub, stopHubs } from './support/hub.ts';
import { freePort, serve as serveHttp } from './support/loopback.ts';
import { pidOf, program, QUICK_PROBES, recorded, times, watch } from './support/supervision.ts';
import { cleanUp, FIXTURE, serve, until } from './support/upstreams.ts';

const posix = process.platform === 'win32' ? describe.skip : describe;

let hub;
let client;

const define = (mcpServers, servers = {}, more = {}) => hub.apply({ mcpServers, systemConfig: { servers }, ...more });

/** Defines the one server `s`, and waits until it is ready. */
async function run(entry, servers = {}) {
  await define({ s: entry }, servers);
  await hub.ready('s');
  return watch(hub, 's');
}

beforeAll(async () => {
  hub = await startHub();
  client = await hub.connect();
});
afterEach(async () => {
  await define({}, { drainTimeoutMs: 0 });
  await cleanUp();
});
afterAll(stopHubs);

posix('a crash', () => {
  test('fails the call in flight, which is not sent again, and the state is true until the server is back', async () => {
    const { entry, pids } = recorded();
    const server = await run(entry);
    const failed = expect(call(client, 's-sleep', { ms: 30_000 })).rejects.toThrow('lost before it answered');
    await until(() => server.report().calls === 1);
    process.kill(pids()[0], 'SIGKILL');
    await failed;
    expect(server.report().state).not.toBe('ready');

    expect(JSON.parse(await call(client, 's-calls')).calls).toEqual({ calls: 1 });
    expect(server.report()).toMatchObject({
      state: 'ready',
      pid: pids()[1],
      restarts: 1,
      isCrashLoop: false,
      lastFailure: { code: 'exited', reason: 'The process was ended by SIGKILL.' },
    });
  });

  test('is retried after ever longer waits, and shown as a loop', async () => {
    await define({ s: fixture('--exit-at-start', '2') });
    const server = watch(hub, 's');
    const waits = new Map();
    await until(() => {
      const { retryAt, failures, lastFailure, state } = server.report();
      if (retryAt) waits.set(failures, retryAt - lastFailure.at);
      return state === 'failed';
    });
    for (const [failures, wait] of waits) expect(wait / (250 * 2 ** (failures - 1))).toBeGreaterThan(0.74);
    expect(server.report()).toMatchObject({
      isCrashLoop: true,
      failures: 5,
      restarts: 4,
      lastFailure: { reason: 'The process exited with code 2.', output: 'fixture: told to exit at start' },
    });
    expect(hub.log.filter(({ msg }) => msg === 'Server keeps failing')).toHaveLength(1);

    await define({ s: fixture() });
    expect(await server.becomes('ready')).toMatchObject({ isCrashLoop: false, lastFailure: undefined });
  });
});

posix('probes', () => {
  test('replace a process that is alive but hung', async () => {
    const server = await run(fixture(), QUICK_PROBES);
    const { pid } = server.report();
    process.kill(pid, 'SIGSTOP');
    await until(() => server.report().lastFailure);
    expect(server.report().lastFailure.code).toBe('hung');
    expect(server.log().map(({ text }) => text)).toContain('Server does not answer.');
    expect((await server.becomes('ready')).pid).not.toBe(pid);
    expect(isAlive(pid)).toBe(false);
  });

  test('are not put off for ever by a stream of calls to a hung process', async () => {
    const server = await run({ ...fixture(), options: { timeout: 400 } }, QUICK_PROBES);
    process.kill(server.report().pid, 'SIGSTOP');
    const calls = [];
    await until(async () => {
      calls.push(call(client, 's-pid').catch(() => undefined));
      await sleep(100);
      return server.report().lastFailure?.code === 'hung';
    });
    await Promise.all(calls);
  });

  test('spare a process that is deaf because it works on a call', async () => {
    const server = await run(fixture(), QUICK_PROBES);
    const { pid } = server.report();
    expect(await call(client, 's-sleep', { ms: 3000, block: true })).toBe('slept 3000');
    expect(server.report()).toMatchObject({ state: 'ready', pid, lastFailure: undefined });
  });

  test('spare a server that ignores pings', async () => {
    const server = await run(fixture('--ignore-ping'), QUICK_PROBES);
    await sleep(2500);
    expect(server.report()).toMatchObject({ restarts: 0, lastFailure: undefined });
  });

  test('find a remote server gone, and it is used again when it is back', async () => {
    const flags = [FIXTURE, '--http', '--port', String(await freePort())];
    const { url, stop } = await serve(...flags);
    const server = await run({ url }, QUICK_PROBES);
    await stop();
    await until(() => server.report().lastFailure?.code === 'unreachable');
    await expect(call(client, 's-pid')).rejects.toThrow('is not running');
    await serve(...flags);
    await server.becomes('ready');
    expect(await call(client, 's-echo', { text: 'back' })).toBe('back');
  });
});

describe('an operator', () => {
  test('stops a server, which stays stopped through other changes, and starts it', async () => {
    const { entry, alive } = recorded();
    const server = await run(entry);
    server.order('stop');
    await server.becomes('stopped');
    await define({ s: { ...entry, description: 'edited' } });
    await expect(call(client, 's-pid')).rejects.toThrow('has been stopped');
    expect(alive()).toEqual([]);
    server.order('start');
    expect([await pidOf(client, 's')]).toEqual(alive());
  });

  test('restarts a server after its calls, or by force under them', async () => {
    const server = await run(fixture());
    const finished = call(client, 's-sleep', { ms: 500 });
    await until(() => server.report().calls === 1);
    server.order('restart');
    expect(await finished).toBe('slept 500');

    await server.becomes('ready');
    const cut = expect(call(client, 's-sleep', { ms: 30_000 })).rejects.toThrow('was stopped before it answered');
    await until(() => server.report().calls === 1);
    server.order('restart', { force: true });
    await cut;
    expect(await server.becomes('ready')).toMatchObject({ restarts: 2, lastFailure: undefined });
  });

  test('restarts by force a server that is not running, and it comes up', async () => {
    const server = await run(fixture());
    server.order('stop');
    await server.becomes('stopped');
    server.order('restart', { force: true });
    await server.becomes('ready');
  });

  test('cuts by force the calls that a stopped remote server is still finishing', async () => {
    const server = await run({ url: (await serve(FIXTURE, '--http')).url });
    const cut = expect(call(client, 's-sleep', { ms: 30_000 })).rejects.toThrow('was stopped before it answered');
    await until(() => server.report().calls === 1);
    server.order('stop');
    await server.becomes('stopped');
    server.order('stop', { force: true });
    await cut;
  });
});

describe('an edit', () => {
  test('lets the calls in flight finish, and later ones reach the new process only', async () => {
    const { entry, pids, alive } = recorded();
    const server = await run({ ...entry, env: { STAGE: 'old' } });
    const inFlight = call(client, 's-sleep', { ms: 1500 });
    await until(() => server.report().calls === 1);
    await define({ s: { ...entry, env: { STAGE: 'new' } } });
    expect(JSON.parse(await call(client, 's-env')).STAGE).toBe('new');
    expect(await inFlight).toBe('slept 1500');
    expect(alive()).toEqual([pids()[1]]);
  });

  test.each([
    ['disables', (entry) => ({ s: { ...entry, enabled: false } })],
    ['deletes', () => ({})],
  ])('that %s a server lets its calls finish too', async (_, edit) => {
    const { entry, alive } = recorded();
    const server = await run(entry);
    const inFlight = call(client, 's-sleep', { ms: 1000 });
    await until(() => server.report().calls === 1);
    await define(edit(entry));
    expect(await inFlight).toBe('slept 1000');
    await until(() => alive().length === 0);
  });

  test('waits for calls only so long', async () => {
    const server = await run(fixture());
    const cut = expect(call(client, 's-sleep', { ms: 30_000 })).rejects.toThrow('was stopped before it answered');
    await until(() => server.report().calls === 1);
    await define({ s: fixture('--name', 'other') }, { drainTimeoutMs: 100 });
    await cut;
  });

  test('of what the process never sees restarts nothing', async () => {
    const { entry, pids } = recorded();
    await run(entry);
    const edited = { description: 'a', tags: { b: 'c' }, options: { timeout: 9000 }, tools: { echo: false } };
    await define({ s: { ...entry, ...edited, instanceSelectionStrategy: 'random' } });
    expect([await pidOf(client, 's')]).toEqual(pids());
  });

  test('or a delete under 50 calls to a cold, slow server never leaves two processes, and then none', async () => {
    const { entry, pids, alive } = recorded('--start-delay', '700');
    let most = 0;
    const counter = setInterval(() => (most = Math.max(most, alive().length)), 5);
    const flood = () => Promise.allSettled(times(50, () => pidOf(client, 's')));
    await define({ s: entry });
    const first = flood();
    await until(() => pids().length === 1);
    await define({ s: { ...entry, env: { EDITED: '1' } } });
    expect((await first).filter(({ status }) => status === 'rejected')).toEqual([]);

    await define({ s: { ...entry, env: { EDITED: '2' } } });
    const second = flood();
    await until(() => pids().length === 3);
    await define({});
    await second;
    await until(() => alive().length === 0);
    clearInterval(counter);
    expect([most, pids().length]).toEqual([1, 3]);
  });
});

test('one server in five groups is one process', async () => {
  const { entry, pids } = recorded();
  const groups = times(5, (at) => ({ name: `g${at}`, servers: ['s'] }));
  await define({ s: entry }, {}, { groups });
  const seen = await Promise.all(groups.map(async ({ name }) => pidOf(await hub.connect(`/mcp/${name}`), 's')));
  expect([...new Set(seen)]).toEqual(pids());
});

posix('starting', () => {
  test('is paced, yet neither hung servers nor the queue hold up one that is called', async () => {
    const hung = Object.fromEntries(times(20, (at) => [`hung${at}`, { command: 'sleep', args: ['60'] }]));
    const states = () => Object.keys(hung).map((name) => watch(hub, name).report());
    await run(fixture());
    await define({ ...hung, s: fixture('--name', 'edited') }, { startConcurrency: 2 });
    expect(states().filter(({ phase }) => phase === 'queued').length).toBeGreaterThan(10);
    expect(await call(client, 's-echo', { text: 'first' })).toBe('first');
    expect(states().at(-1).phase).toBe('queued');
    await until(() => states().filter(({ pid }) => pid).length > 2);
  });

  test.each([
    ['npx', ['-y']],
    ['uv', ['tool', 'run']],
    ['cmd', ['/c', 'npx']],
  ])('shows a slow %s %j as downloading, and gives it the mirror', async (name, args) => {
    const command = program(
      name,
      `until [ -e "$0.fetched" ]; do sleep 0.1; done; exec "${process.execPath}" "${FIXTURE}"`,
    );
    const install = { npmRegistry: 'http://127.0.0.1:9/mirror' };
    await hub.apply({ mcpServers: { s: { command, args: [...args, 'some-package'] } }, systemConfig: { install } });
    const server = watch(hub, 's');
    await until(() => server.report().phase === 'downloading');
    await writeFile(`${command}.fetched`, '');
    expect(JSON.parse(await call(client, 's-env')).npm_config_registry).toBe(install.npmRegistry);
    expect(server.report().phase).toBeUndefined();
  });
});

posix('what an admin sees', () => {
  test('is the CPU and memory of the whole tree, with a history', async () => {
    const busy = 'const kept = Buffer.alloc(200e6, 1); for (;;) kept[0]++;';
    const wrapper = program('wrapper', `"$1" -e '${busy}' & "$1" "$2"`);
    const server = await run({ command: wrapper, args: [process.execPath, FIXTURE] }, { sampleIntervalMs: 200 });
    await until(
      () => server.report().usage.filter((one) => one.cpuPercent > 5 && one.residentBytes > 250e6).length > 2,
    );
    const { usage, readyAt } = server.report();
    expect(usage.at(-1).processes).toBe(3);
    expect(usage.at(-1).residentBytes).toBeLessThan(600e6);
    expect(usage.at(-1).at).toBeGreaterThan(readyAt);

    await define(
      { s: { command: wrapper, args: [process.execPath, FIXTURE], enabled: false } },
      { sampleIntervalMs: 200 },
    );
    await until(() => server.report().usage.at(-1)?.processes === 0);
    expect(server.report().usage.at(-1).residentBytes).toBe(0);
  });

  test('is a bounded log with no secret in it, which outlasts a crash', async () => {
    const server = await run({ ...fixture('--noise'), env: { API_TOKEN: 'pa$SWORD1x' } });
    expect(JSON.parse(await call(client, 's-env')).API_TOKEN).toBe('pa$SWORD1x');
    await call(client, 's-stderr', { text: 'x'.repeat(1000), times: 10_000 });
    await call(client, 's-stderr', { text: 'my token is pa$SWORD1x' });
    await call(client, 's-crash').catch(() => undefined);
    await server.becomes('ready');

    const texts = server.log().map(({ text }) => text);
    expect(texts).toEqual(
      expect.arrayContaining(['my token is ***', 'Fixture server is running!', 'fixture: crashing']),
    );
    expect(texts.join('').length).toBeLessThanOrEqual(256 * 1024);
    expect(JSON.stringify([texts, server.report(), hub.log.slice(-200)])).not.toContain('SWORD');
  });

  test('of a certificate from a private CA is how to trust it', async () => {
    const flags = '-x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout "$0.key" -out "$0.crt"';
    const { stdout: pem } = await promisify(execFile)(program('certify', `openssl req ${flags} && cat "$0".*`));
    const secure = createServer({ key: pem, cert: pem });
    await once(secure.listen(0, '127.0.0.1'), 'listening');
    await define({ s: { url: `https://127.0.0.1:${secure.address().port}/mcp` } });
    const server = watch(hub, 's');
    await until(() => server.report().lastFailure);
    const { lastFailure } = server.report();
    secure.close();
    expect(lastFailure).toMatchObject({
      code: 'tls',
      reason: expect.stringMatching(/certificate of 127.0.0.1:\d+ is not accepted: .*self.signed/),
      remedy: expect.stringContaining('NODE_EXTRA_CA_CERTS'),
    });
  });

  test('is a cause and a remedy for each failure', async () => {
    const refusing = await serveHttp((_, response) => response.writeHead(401).end());
    const entries = {
      command_not_found: { command: 'toolway-no-such' },
      launch_failed: { ...fixture(), cwd: '/no/such/folder' },
      missing_value: { ...fixture(), env: { A: '${NOT_SET_ANYWHERE}' } },
      exited: fixture('--exit-at-start', '2'),
      start_timeout: { ...fixture('--hang'), options: { startTimeout: 200 } },
      unreachable: { url: `http://127.0.0.1:${await freePort()}/mcp` },
      unauthorized: { url: refusing.url },
      tls: { url: refusing.url.replace('http', 'https') },
      protocol: fixture('--revision', '1999-01-01'),
    };
    await define(entries);
    for (const code of Object.keys(entries)) {
      await until(() => watch(hub, code).report().lastFailure);
      const sentence = expect.stringMatching(/^\w.{10,}\.$/);
      expect(watch(hub, code).report().lastFailure).toMatchObject({ code, reason: sentence, remedy: sentence });
    }
    expect(watch(hub, 'missing_value').report()).toMatchObject({ state: 'needs-value', retryAt: undefined });
    await refusing.close();
  });
});
