import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { readRecords } from '@toolway/local-socket';
import { cliOn } from './support/cli.ts';
import { isAlive, stopCommands, TOOLWAY, toolway } from './support/command.ts';
import { prepareStorage, TEST_DATABASE_URL } from './support/database.ts';
import { call, fixture } from './support/hub.ts';
import { cleanUp, listen, until } from './support/upstreams.ts';

const testWithSignals = process.platform === 'win32' ? test.skip : test;

let storage;
let cli;
let project: string;

/** Only a start is given the database, as a later command may come from another shell. */
const startDaemon = (flags = '', variables = {}) =>
  cli.ok(`start --daemon${flags}`, { cwd: project, variables: { ...storage.variables, ...variables } });
const ensureDaemon = async () => (await cli.run('status')).code === 0 || startDaemon();

async function stdioClient(args: string[], variables = {}) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...cli.env, ...variables };
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [TOOLWAY, ...args],
      env,
      cwd: project,
      stderr: 'ignore',
    }),
    { timeout: 120_000 },
  );
  return client;
}

beforeAll(async () => {
  storage = await prepareStorage();
  cli = cliOn(storage.dataDir);
  project = join(storage.dataDir, 'project');
  mkdirSync(project);
  for (const name of ['mcp_settings.json', 'other.json']) {
    writeFileSync(join(project, name), JSON.stringify({ mcpServers: { a: fixture() } }));
  }
});
afterAll(async () => {
  await stopCommands();
  for (const { pid } of readRecords(storage.dataDir)) await cli.run(`stop --force --pid ${pid}`);
  await cleanUp();
  await storage.dispose();
});

test('with no hub, each command says so plainly', async () => {
  const commands = ['status', 'stop', 'restart', 'list', 'ui', 'logs', 'stdio', 'tool-use list-tools'];
  await Promise.all(commands.map((words) => cli.fails(words, 3, /^No hub is running.*toolway start/)));
  expect(await cli.run('status --json')).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('"running": false'),
  });
});

test('a daemon is found by its data directory, and rotates a full log', async () => {
  const log = join(storage.dataDir, 'toolway.log');
  writeFileSync(log, 'an old line\n'.repeat(1_000_000));
  const report = await startDaemon(' -h 127.0.0.1 --config other.json', { BASE_PATH: '/base' });
  const { pid, url, logFile } = await cli.json('status');
  expect(report).toContain(`running at ${url}\n`);
  expect(report).toContain(`as process ${pid}.`);
  expect(logFile).toBe(log);
  expect(await cli.ok(`status --pid ${pid}`)).toMatch(/^a +stdio +ready/m);
  expect(await cli.ok('doctor')).toContain(join('project', 'other.json'));
  await until(() => existsSync(`${log}.1`) && statSync(log).size < 100_000);
  expect(readFileSync(`${log}.1`, 'utf8')).toMatch(/^an old line/);
});

test('a restart that cannot work leaves the hub running', async () => {
  await ensureDaemon();
  const { pid, url } = await cli.json('status');
  const { port } = new URL((await listen(() => undefined)).url);
  await Promise.all([
    cli.fails(`restart -p ${port}`, 1, /is in use.*left running/),
    cli.fails('restart -p http', 2, /--port.*must be a whole number/),
    cli.fails('restart --config absent.json', 1, /no file \S*absent.json/),
    cli.fails('restart', 1, /is in use.*left running/, { variables: { PORT: port } }),
    cli.fails('restart', 1, /another database/, { variables: { DATABASE_URL: 'postgres://127.0.0.1:9/other' } }),
    cli.fails(`start --daemon -p ${new URL(url).port}`, 1, /runs at \S+ already/),
  ]);
  expect((await cli.json('status')).pid).toBe(pid);
});

test('restart keeps the flags, folder and variables, and a client on stdio carries on', async () => {
  const before = await cli.json('status');
  const client = await stdioClient(['stdio']);
  try {
    const child = Number(await call(client, 'a-pid'));
    const report = await cli.ok('restart');
    expect(report).toContain(join('project', 'other.json'));
    expect(report).toMatch(/running at \S+\/base\n/);
    expect((await cli.json('status')).pid).not.toBe(before.pid);
    expect(isAlive(child)).toBe(false);
    expect(await call(client, 'a-echo', { text: 'still here' })).toBe('still here');
  } finally {
    await client.close();
  }
});

(TEST_DATABASE_URL ? test : test.skip)('replicas on one data directory are told apart by --pid', async () => {
  await ensureDaemon();
  const first = await cli.json('status');
  const pid = Number(/as process (\d+)/.exec(await startDaemon())[1]);
  await cli.fails('stop', 2, `--pid: ${first.pid}, ${pid}`);
  await cli.ok(`stop --pid ${pid}`);
  expect((await cli.json('status')).pid).toBe(first.pid);
});

testWithSignals('a hub that hangs is ended only with --force, and its log is still shown', async () => {
  await ensureDaemon();
  const { pid } = await cli.json('status');
  process.kill(pid, 'SIGSTOP');
  const [status] = await Promise.all([
    cli.run('status'),
    cli.fails('stop --timeout 0.1', 1, /has not stopped.*--force/),
  ]);
  expect(status).toMatchObject({ code: 0, stderr: expect.stringContaining('does not answer') });
  expect(isAlive(pid)).toBe(true);
  await cli.ok('stop --force --timeout 0.1');
  await until(() => !isAlive(pid));
  const [record] = readRecords(storage.dataDir);

  // As if the system had given the number to another program.
  const bystander = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
  try {
    const text = JSON.stringify({ ...JSON.parse(readFileSync(record.file, 'utf8')), pid: bystander.pid });
    writeFileSync(record.file, text);
    await cli.fails('stop --force', 3, /No hub is running/);
    await cli.fails(`stop --force --pid ${bystander.pid}`, 3, /is no hub/);
    expect(isAlive(bystander.pid)).toBe(true);
  } finally {
    bystander.kill();
  }
  expect(readdirSync(join(storage.dataDir, 'run'))).toEqual([]);
  expect(await cli.run('logs')).toMatchObject({ code: 3, stdout: expect.stringContaining('Hub started') });
});

test('stop returns when a hub in the foreground has ended, and so ends `logs -f`', async () => {
  await cli.run('stop');
  const options = { cwd: project, variables: { ...cli.env, ...storage.variables } };
  const hub = toolway(['start', '-f', '-p', '0'], options);
  await hub.printed(/a +ready/);
  const follower = toolway(['logs', '-f'], options);
  await follower.printed(/Hub started/);
  await cli.ok('stop');
  expect(readRecords(storage.dataDir)).toEqual([]);
  expect(await hub.exitCode).toBe(0);
  expect(await follower.exitCode).toBe(3);
});

test('start --stdio runs a hub for as long as its client stays', async () => {
  const client = await stdioClient(['start', '--stdio'], storage.variables);
  const child = Number(await call(client, 'a-pid'));
  const second = await stdioClient(['start', '--stdio']);
  expect(Number(await call(second, 'a-pid'))).toBe(child);
  await second.close();
  expect(readRecords(storage.dataDir)).toHaveLength(1);
  await client.close();
  await until(async () => !isAlive(child) && (await cli.run('status')).code === 3);
});
