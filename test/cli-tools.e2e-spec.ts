import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startApiHub } from './support/api.ts';
import { cliOn } from './support/cli.ts';
import { fixture, offering, stopHubs, textOf } from './support/hub.ts';

const BIG = '12345678901234567890123';

let hub;
let cli;

const use = async (words: string, ...more: string[]) =>
  JSON.parse(await cli.ok(['tool-use', ...words.split(' '), ...more]));
const namesIn = ({ tools }) => tools.map(({ name }) => name);

beforeAll(async () => {
  const instances = ['dev', 'prod'].map((env) => ({ id: env, tags: { env }, env: { STAGE: env } }));
  const mcpServers = {
    a: { ...fixture(), instances },
    'baidu-search': offering({ name: 'search', description: 'Search the web \u001b]0;title\u0007 for 天气' }),
  };
  hub = await startApiHub({ config: { mcpServers } });
  cli = cliOn(hub.storage.dataDir);
  await hub.ready();
});
afterAll(stopHubs);

test("MCP-Hub-Lite's documented lines work with only the name changed", async () => {
  expect(namesIn(await use('list-tools'))).toEqual(expect.arrayContaining(['list_servers', 'list_tools', 'call_tool']));
  expect(await use('list-tools --server baidu-search')).toMatchObject({
    serverName: 'baidu-search',
    tools: [{ name: 'search' }],
  });
  expect(await use('get-tool --tool list_tools')).toMatchObject({
    serverName: 'mcp-hub-lite',
    inputSchema: { required: ['serverName'] },
  });
  expect((await use('call-tool --tool list_tools --args {}')).tools).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: 'echo', serverName: 'a' }),
      expect.objectContaining({ name: 'search', serverName: 'baidu-search' }),
    ]),
  );
  expect(textOf(await use('call-tool --server baidu-search --tool search --args {"query":"hello"}'))).toBe(
    'fixture:search',
  );
});

test('the other actions answer in its shapes', async () => {
  const [servers, tags, found, foundByArgs, system, tool] = await Promise.all([
    use('list-servers'),
    use('list-tags --server a'),
    use('search-tools', 'search the web'),
    use('search-tools --args {"query":"天气"}'),
    use('call-tool --server mcp-hub-lite --tool listServers'),
    use('get-tool --server a --tool echo'),
  ]);
  expect(Object.keys(servers)).toEqual(['a', 'baidu-search']);
  expect(system).toEqual(servers);
  expect(tags.instances.map(({ tags }) => tags)).toEqual([{ env: 'dev' }, { env: 'prod' }]);
  for (const result of [found, foundByArgs]) expect(namesIn(result['baidu-search'])).toEqual(['search']);
  expect(tool.inputSchema.properties).toEqual({ text: { type: 'string' } });
});

test('--tags chooses the instance', async () => {
  for (const env of ['prod', 'dev']) {
    expect(JSON.parse(textOf(await use(`call-tool --server a --tool env --tags {"env":"${env}"}`))).STAGE).toBe(env);
  }
});

test('where only tags can choose the instance, the advice names the flag', async () => {
  await hub.admin.patch('servers/a', { instanceSelectionStrategy: 'tag-match-unique' });
  const { code, stderr } = await cli.run('tool-use call-tool --server a --tool env');
  await hub.admin.patch('servers/a?wait=ready', { instanceSelectionStrategy: 'least-busy' });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/--tags.*env=dev/)]);
  expect(stderr).not.toContain('requestOptions');
});

test('--args may name the server and the tool, unless --tool does', async () => {
  const received = async (words) => JSON.parse(textOf(await use(`call-tool ${words}`))).params.arguments;
  expect(await received('--args {"server":"a","tool":"received","n":1}')).toEqual({ n: 1 });
  expect(await received('--args {"server":"a","tool":"received","args":{"n":2}}')).toEqual({ n: 2 });
  expect(await received('--tool a-received --args {"server":"db1","args":{"n":3}}')).toEqual({
    server: 'db1',
    args: { n: 3 },
  });
});

test('every digit survives, from a file or stdin and back', async () => {
  writeFileSync(join(hub.storage.dataDir, 'args.json'), `\ufeff{\r\n  "n": ${BIG}\r\n}`);
  expect(textOf(await use('call-tool --server a --tool received --args @args.json'))).toContain(BIG);
  const input = `{"result": {"content": [], "structuredContent": {"n": ${BIG}, "x": 1.10}}}`;
  const printed = await cli.ok('tool-use call-tool --server a --tool reply --args -', { input });
  expect(printed).toContain(`"n": ${BIG},\n    "x": 1.10\n`);
});

test('a tool that fails has its result printed, and the exit code says so', async () => {
  const result = { content: [{ type: 'text', text: 'No such file.' }], isError: true };
  const { code, stdout, stderr } = await cli.run([
    'tool-use',
    'call-tool',
    '--tool',
    'reply',
    '--args',
    JSON.stringify({ result }),
  ]);
  expect([code, JSON.parse(stdout), stderr]).toEqual([1, result, expect.stringContaining('No such file.')]);
});

test.each([
  ['call-tool --tool echo --args {text:1}', 2, /^--args is not valid JSON/],
  ['call-tool --tool echo --args [1]', 2, /^--args must be a JSON object/],
  ['call-tool --tool echo --args @absent.json', 1, /^Cannot read --args/],
  ['call-tool --tool echo --tags prod', 2, /^--tags is not valid JSON/],
  ['call-tool', 2, /--tool/],
  ['search-tools', 2, /what to look for/],
  ['list-tools a', 2, /--server/],
  ['run', 2, /list-servers, list-tools/],
  ['list-tools --server absent', 5, /^Unknown server: "absent"/],
  ['call-tool --server absent --tool echo', 5, /^Unknown server: "absent"/],
  ['call-tool --server a --tool zzzzzz', 5, /^Unknown tool: "zzzzzz".*`toolway tool-use search-tools`/],
  ['get-tool --tool zzzzzz', 5, /^Unknown tool: "zzzzzz"/],
])('tool-use %s is refused in plain words', (words, code, message) => cli.fails(`tool-use ${words}`, code, message));

test('search shows a table with no control characters, and JSON as it is', async () => {
  const table = await cli.ok('search search the web -n 1');
  expect(table).toMatch(
    /^SCORE +SERVER +TOOL +DESCRIPTION\n\d\.\d\d +baidu-search +search +Search the web \S+ for 天气\n$/,
  );
  expect(table).not.toMatch(/(?!\n)\p{Cc}/u);
  expect((await cli.json('search web')).items[0].description).toContain('\u001b]0;title');
  expect((await cli.json('search web --endpoint a')).items).toEqual([]);
});

test("use-guide has the hub's guide, and needs no hub for its own", async () => {
  const { contents } = await (
    await hub.connect('/mcp/$browse', await keyHeader())
  ).readResource({ uri: 'hub://use-guide' });
  expect(await cli.ok('use-guide')).toContain(contents[0].text.trim());
  expect(await cli.ok('use-guide --data-dir nowhere')).toMatch(/^# .*toolway tool-use call-tool/s);
});

test('the system tools stay when the route to all servers is off', async () => {
  await hub.admin.patch('settings', { 'routing.enableGlobalRoute': false });
  const args = '{"serverName":"a","description":"Changed"}';
  expect(await use(`call-tool --tool update_server_description --args ${args}`)).toMatchObject({ success: true });
  expect((await hub.admin.items('audit?action=server.update'))[0]).toMatchObject({
    actorKind: 'local',
    changed: ['description'],
  });
});

async function keyHeader() {
  const { token } = await hub.admin.post('keys', { name: 'guide', grant: { all: true } });
  return { authorization: `Bearer ${token}` };
}
