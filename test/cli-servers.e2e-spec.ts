import { namesIn, startApiHub } from './support/api.ts';
import { cliOn } from './support/cli.ts';
import { stopCommands, toolway } from './support/command.ts';
import { fixture, stopHubs } from './support/hub.ts';
import { cleanUp, FIXTURE, serve } from './support/upstreams.ts';

const NODE = process.execPath;

let hub;
let cli;

const stored = (name: string) => hub.admin.get(`servers/${encodeURIComponent(name)}`);
const callTool = (server, name, args = {}) => hub.admin.post('catalog/call-tool', { server, name, arguments: args });

beforeAll(async () => {
  hub = await startApiHub({
    config: { mcpServers: { a: fixture(), many: fixture('--tools', '1100', '--only-extra') } },
  });
  cli = cliOn(hub.storage.dataDir);
  await hub.ready();
});
afterAll(async () => {
  await stopCommands();
  await stopHubs();
  await cleanUp();
});

describe('install', () => {
  test("takes MCP-Hub-Lite's flags, and a whole command line", async () => {
    const flags = [
      '--env',
      'A=1=2',
      'FROM_SHELL',
      '--timeout',
      '5',
      '--strategy',
      'Round-Robin',
      '-d',
      'Mine',
      '-a',
      '--wait',
    ];
    await cli.ok(['install', '文件/一', `"${NODE}" "${FIXTURE}"`, ...flags], { variables: { FROM_SHELL: 'hidden' } });
    expect(await stored('文件/一')).toMatchObject({
      description: 'Mine',
      instanceSelectionStrategy: 'round-robin',
      options: { timeout: 5000 },
      status: { state: 'ready' },
    });
    expect(JSON.parse((await callTool('文件/一', 'env')).content[0].text)).toMatchObject({
      A: '1=2',
      FROM_SHELL: 'hidden',
    });
  });

  test('passes on all that follows --', async () => {
    const server = JSON.parse(
      await cli.ok(['install', 'off', '--no-auto-start', '--json', '--', 'docker', 'run', '-v', 'a:b', '--json']),
    );
    expect(server).toMatchObject({
      enabled: false,
      connection: { command: 'docker', args: ['run', '-v', 'a:b', '--json'] },
    });
  });

  test('takes an address, as flags or in JSON', async () => {
    const { url } = await serve(FIXTURE, '--http');
    await cli.ok(['servers', 'add', 'web', url, '-H', 'X-Team: a: b', '--wait']);
    await cli.ok([
      'install',
      '--json',
      JSON.stringify({ name: 'web2', type: 'streamable-http', url, timeout: 7, enabled: false }),
    ]);
    expect((await stored('web')).connection).toMatchObject({ type: 'auto', headers: { 'X-Team': expect.any(String) } });
    expect(await stored('web2')).toMatchObject({ enabled: false, options: { timeout: 7000 }, connection: { url } });
  });

  test('--wait fails with the cause, which the list and a test then show too', async () => {
    await cli.fails(
      ['install', 'broken', '--wait', '--', NODE, FIXTURE, '--exit-at-start', '3'],
      1,
      /code 3.*told to exit/s,
    );
    await cli.fails('servers test broken', 1, /told to exit/);
    expect(await cli.ok('servers list broken')).toMatch(/^broken .*exited with code 3/m);
    await cli.ok('servers remove broken');
  });

  test.each([
    ['install a node', 1, /^There is a server called "a" already/],
    ['install lonely', 2, /a command or an address/],
    ['install x npx -y pkg', 2, /Put "--" before/],
    ['install x node -e NOT_SET', 2, /NAME=VALUE/],
    ['install x nowhere -t sse', 2, /^the address: must be/],
    ['install --json {"command":"node"}', 2, /name: is required/],
    ['install x --json {"command":"node"}', 2, /give nothing else/],
    ['install --json {"name":"x","command":"node"} --disabled', 2, /give nothing else/],
  ])('%s is refused', (words, code, message) => cli.fails(words, code, message));
});

test('list is a table, or JSON by either flag', async () => {
  expect(await cli.ok('list')).toMatch(/^NAME +TYPE +STATE.*\na +stdio +ready +1\/1 +12\n/);
  expect(namesIn(JSON.parse(await cli.ok('list --format json')))).toEqual(namesIn(await hub.admin.items('servers')));
  expect(await cli.ok('list', { variables: { FORCE_COLOR: '1' } })).toContain('\u001b[32mready');
  expect(await cli.ok('list', { variables: { FORCE_COLOR: '1', NO_COLOR: '1' } })).not.toContain('\u001b');
});

test('every page of a list is fetched', async () => {
  expect(new Set(namesIn(await cli.json('servers tools many'))).size).toBe(1100);
});

test('a server is stopped, started, restarted, disabled and enabled', async () => {
  const after = async (words) => (await cli.json(`servers ${words}`)).status;
  expect((await after('stop a --wait')).state).toBe('stopped');
  const started = await after('start a --wait');
  const restarted = await after('restart a --wait-timeout 50 --force');
  expect([started.state, restarted.state]).toEqual(['ready', 'ready']);
  expect(restarted.instances[0].pid).not.toBe(started.instances[0].pid);
  expect((await cli.json('servers disable a')).enabled).toBe(false);
  expect((await after('enable a --wait')).state).toBe('ready');
  expect(await cli.ok('servers test a')).toMatch(/works.*12 tools/);
  await cli.fails('servers show absent', 5, /absent/);
});

test('set changes only what it names', async () => {
  await cli.ok('servers set a --env KEPT=1 GONE=2 --tag env=dev --disable-tool crash --calls-per-day 900');
  await cli.ok('servers set a --unset-env GONE --timeout 9 --patch {"options":{"startTimeout":50000}} --wait');
  const server = await stored('a');
  expect(Object.keys(server.connection.env)).toEqual(['KEPT']);
  expect(server).toMatchObject({
    tags: { env: 'dev' },
    limits: { callsPerDay: 900 },
    options: { timeout: 9000, startTimeout: 50_000 },
  });
  expect(await cli.ok('servers tools a')).toMatch(/^crash +a-crash +no /m);
  expect(await cli.ok('servers show a')).toMatch(/^Variables +KEPT=\*+$/m);
  await cli.fails('servers set a', 2, /what to change/);
});

test('a group is made and changed, and holds on to its server', async () => {
  await cli.ok('groups add dev --server a=echo,pid --server many= --mode smart');
  await hub.admin.patch('groups/dev', { members: [{ server: 'a', alias: 'x', tools: ['echo'] }, { server: 'many' }] });
  const { stderr } = await cli.run('groups set dev --add-server a=echo,ecko --remove-server many');
  expect(stderr).toContain('ecko');
  expect(await cli.json('groups list')).toMatchObject([
    { mode: 'smart', members: [{ server: 'a', alias: 'x', tools: ['echo', 'ecko'] }] },
  ]);
  expect(await cli.ok('groups show dev')).toMatch(/^Servers +a: echo, ecko$/m);
  await cli.fails('servers remove a', 1, /dev.*--force/);
  await cli.ok('groups rm dev');
  expect(await hub.admin.items('groups')).toEqual([]);
});

test("logs follows a server's output, once each and with no control characters", async () => {
  await callTool('a', 'stderr', { text: 'earlier line' });
  const follower = toolway(['logs', 'a', '-f'], { cwd: hub.storage.dataDir, variables: cli.env });
  await follower.printed(/earlier line/);
  await callTool('a', 'stderr', { text: 'later \u001b[2J\u009b\u0007line' });
  await follower.printed(/later.*line\n/);
  expect(follower.stdout.match(/earlier line/g)).toHaveLength(1);
  expect(follower.stdout).not.toMatch(/(?!\n)\p{Cc}/u);

  expect(JSON.parse(await cli.ok('logs a -n 1 --json')).text).toMatch(/^later/);
  const levels = (await cli.ok('logs --level info -n 2000 --json'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).level);
  expect(levels).toContain('info');
  expect(levels).not.toContain('debug');
  await cli.fails('logs absent -f', 5, /absent/);
});
