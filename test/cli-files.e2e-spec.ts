import { readFile, stat, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { startApiHub } from './support/api.ts';
import { cliOn } from './support/cli.ts';
import { call, fixture, offering, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';

let hub;
let cli;

async function saved(name, content) {
  const path = join(hub.storage.dataDir, name);
  await writeFile(path, content.constructor === Object ? JSON.stringify(content, undefined, 2) : content);
  return path;
}

beforeAll(async () => {
  hub = await startApiHub();
  cli = cliOn(hub.storage.dataDir);
});
afterAll(stopHubs);

test("the README's path from a Claude Desktop file to a call works as written", async () => {
  await saved('claude_desktop_config.json', { mcpServers: { memory: offering('read_graph') }, globalShortcut: '' });
  const [, block] = /## Bring your servers.*?```sh\n(.*?)```/s.exec(
    await readFile(new URL('../README.md', import.meta.url), 'utf8'),
  );
  const [preview, ...rest] = block
    .trim()
    .split('\n')
    .map((line) => line.replace(/^toolway /, ''));
  expect(await cli.ok(preview)).toMatch(/add +server +memory/);
  expect(await cli.json('list')).toEqual([]);

  const outputs = [];
  for (const line of rest) outputs.push(await cli.ok(line));
  expect(JSON.parse(outputs[1]).content).toMatchObject([{ type: 'text' }]);
  expect(Object.keys(JSON.parse(outputs[2]).mcpServers)).toEqual(['toolway']);

  const client = new Client({ name: 'desktop', version: '1' });
  await client.connect(new StdioClientTransport({ ...JSON.parse(outputs[2]).mcpServers.toolway, env: { PATH: '' } }));
  try {
    expect(await call(client, 'search_tools', { query: 'read graph' })).toContain('memory-read_graph');
  } finally {
    await client.close();
  }
});

test('an import says what is needed, takes it, and fails for an entry that it skips or a server that does not start', async () => {
  const path = await saved('mcp.json', {
    servers: { asked: { ...fixture(), env: { T: '${input:token}' } }, typo: { comand: 'x' } },
  });
  const first = await cli.run(['import', path]);
  expect(first).toMatchObject({ code: 1, stdout: expect.stringMatching(/add +server +asked.*\nskip +server +typo/) });
  expect(first.stderr).toContain("--value 'input:token=…'");
  expect(await cli.run(['import', path, '--only', 'asked', '--wait'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('1 server did not become ready'),
  });
  const { items } = await cli.json(['import', path, '--only', 'asked', '--value', 'input:token=env:MINE', '--wait'], {
    variables: { MINE: 'a=b' },
  });
  expect(items).toMatchObject([{ action: 'change', needs: [] }]);

  expect((await cli.json('export --secrets')).mcpServers.asked.env).toEqual({ T: 'a=b' });

  const lost = await cli.run('import - --name lost --wait', { input: '```json\n{"command": "toolway-no-such"}\n```' });
  expect(lost).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/toolway-no-such.*1 server did not become ready/s),
  });
});

test('an export has secrets only when asked, and imports with no change', async () => {
  await hub.admin.put('servers/kept', {
    enabled: false,
    connection: { type: 'stdio', command: 'never-run', env: { T: 'secret-word' } },
  });
  expect(await cli.ok('export')).not.toContain('secret-word');
  const path = join(hub.storage.dataDir, 'backup.json');
  expect(await cli.ok(['export', '--secrets', '-o', path])).toBe('');
  expect([(await readFile(path, 'utf8')).includes('secret-word'), (await stat(path)).mode & 0o077]).toEqual([true, 0]);
  expect(new Set((await cli.json(['import', path])).items.map(({ action }) => action))).toEqual(new Set(['same']));
});

describe.each([['import'], ['config check']])('%s', (command) => {
  test.each([
    ['broken.json', '{\n  "mcpServers": {\n    "a": oops', /broken\.json: line 3, column 10/],
    ['empty.json', '', /it is empty/],
    ['utf16.json', Buffer.from('\ufeff{}', 'utf16le'), /not in UTF-8/],
  ])('refuses %s', async (name, content, message) => {
    await cli.fails([...command.split(' '), await saved(name, content)], 1, message);
  });

  test('refuses a file that is missing or too large', async () => {
    await cli.fails(`${command} absent.json`, 1, /no such file/);
    await truncate(await saved('large.json', ''), 2 ** 30);
    await cli.fails(`${command} large.json`, 1, /limit of 16 MiB/);
  });
});

test('config check needs no hub, and fails on a problem but not on a note', async () => {
  const alone = cliOn(join(hub.storage.dataDir, 'none'));
  const systemConfig = { routing: { anonymousGrant: { servers: ['b'] } } };
  const check = async (mcpServers) =>
    alone.run(['config', 'check', await saved('checked.json', { mcpServers, systemConfig }), '--json'], {
      cwd: hub.storage.dataDir,
    });
  const noted = await check({ a: { command: 'x', env: { T: '${UNSET}' }, colour: 'red' } });
  expect([noted.code, JSON.parse(noted.stdout)]).toMatchObject([
    0,
    {
      ok: true,
      servers: [{ needs: ['UNSET'] }],
      notes: [expect.stringContaining('colour'), expect.stringContaining('"b", which does not exist')],
    },
  ]);
  const faulty = await check({ a: { comand: 'x' } });
  expect([faulty.code, JSON.parse(faulty.stdout)]).toMatchObject([
    1,
    { ok: false, problems: [expect.stringContaining('Line 3')] },
  ]);
});

test('status shows a broken config file and still succeeds, and doctor fails on it', async () => {
  await writeFile(hub.configPath, '{ "mcpServers": ');
  await until(async () => !(await hub.admin.get('status')).configFile.applied);
  expect(await cli.run('status')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Config .*not applied/),
    stderr: expect.stringContaining('line 1'),
  });
  const remote = await cli.run(['doctor', '--url', hub.url, '--token', hub.admin.token]);
  expect(remote).toMatchObject({ code: 1, stdout: expect.stringMatching(/FAIL +Config: .*line 1/) });
});
