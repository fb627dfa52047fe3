import { AuditEntryEntity } from '@toolway/changes';
import { DataSource } from 'typeorm';
import { EVERYTHING } from './support/everything.ts';
import { bearer, call, namesOf, offering, startHub, stopHubs } from './support/hub.ts';

const SYSTEM_TOOLS = [
  'list_servers',
  'list_tools',
  'get_tool',
  'call_tool',
  'search_tools',
  'list_tags',
  'update_server_description',
];
const schema = { type: 'object', properties: { path: { type: 'string' } } };

let hub;
let client;

const json = async (name, args = {}, through = client) => JSON.parse(await call(through, name, args));
const read = async (uri, through = client) => (await through.readResource({ uri })).contents[0].text;

beforeAll(async () => {
  const tools = [{ name: 'read-file', description: 'Reads a file.', inputSchema: schema }, 'drop_all', 'dropAll'];
  const config = {
    mcpServers: {
      'my files': {
        ...offering(...tools),
        description: 'Local files',
        tags: { env: 'prod' },
        tools: { drop_all: false },
      },
      all: { command: process.execPath, args: [EVERYTHING], pinnedTools: ['echo'] },
      down: { command: 'toolway-no-such-command' },
    },
    groups: [{ name: 'lite', mode: 'browse', servers: [{ name: 'my files', pinnedTools: ['read-file', 'drop_all'] }] }],
    bearerKeys: [{ name: 'files', token: 'key-for-files', accessType: 'servers', allowedServers: ['my files'] }],
  };
  hub = await startHub({ config });
  await hub.ready('my files', 'all');
  client = await hub.connect('/mcp/$browse');
});
afterAll(stopHubs);

test('the system tools are listed, with the pinned ones that the caller may use', async () => {
  expect(await namesOf(client)).toEqual([...SYSTEM_TOOLS, 'all-echo']);
  const { tools } = await (await hub.connect('/sse/lite')).listTools();
  expect(tools.slice(SYSTEM_TOOLS.length)).toMatchObject([{ name: 'my_files-read-file', inputSchema: schema }]);
  expect((await namesOf(await hub.connect('/mcp/$smart/lite'))).at(-1)).toBe('my_files-read-file');
  expect(await call(client, 'all-echo', { message: 'pinned' })).toBe('Echo: pinned');
});

test('servers and tools come in the shapes of MCP-Hub-Lite', async () => {
  const serverName = 'my files';
  const brief = { name: 'read-file', description: 'Reads a file.', serverName };
  expect(await json('list_servers')).toEqual({ all: expect.any(String), [serverName]: 'Local files' });
  expect(await json('list_tools', { serverName })).toEqual({
    serverName,
    tools: [brief, { name: 'dropAll', description: '', serverName }],
  });
  expect(await json('get_tool', { serverName, toolName: 'read-file' })).toEqual({ ...brief, inputSchema: schema });
  expect((await json('search_tools', { query: 'read a file', limit: 1 }))[serverName]).toEqual({
    description: 'Local files',
    tools: [brief],
  });
  expect(await json('list_tags', { serverName })).toEqual({
    serverName,
    instances: [{ index: 0, id: expect.any(String), tags: { env: 'prod' } }],
  });
});

test.each(['get-sum', 'getSum', 'GET_SUM', 'mcp__all__get-sum'])('call_tool takes the name %s', async (toolName) => {
  expect(await call(client, 'call_tool', { serverName: 'all', toolName, toolArgs: { a: 2, b: 3 } })).toContain('5');
});

test('a server that has never run is not said to have no tools', async () => {
  await expect(call(client, 'list_tools', { serverName: 'down' })).rejects.toThrow('"down" is not running');
});

test('a disabled tool is not read as its sibling', async () => {
  expect(await call(client, 'call_tool', { serverName: 'my files', toolName: 'drop_all' })).toContain('Unknown tool');
});

test('a tag that no instance has runs nothing', async () => {
  const tagged = (env) => call(client, 'call_tool', { toolName: 'read-file', requestOptions: { tags: { env } } });
  expect(await tagged('prod')).toBe('fixture:read-file');
  expect(await tagged('dev')).toContain('No instance of "my files" has the tags env=dev');
});

test('hub:// resources describe servers, and lead to theirs', async () => {
  const uris = (await client.listResources()).resources.map(({ uri }) => uri);
  expect(uris).toEqual(['hub://use-guide', 'hub://servers/all', 'hub://servers/down', 'hub://servers/my%20files']);
  expect(await read(uris[0])).toContain('call_tool');
  expect(JSON.parse(await read(uris[3]))).toMatchObject({
    name: 'my files',
    status: 'online',
    toolsCount: 2,
    tools: { 'read-file': 'Reads a file.' },
    tags: [{ env: 'prod' }],
  });
  expect(JSON.parse(await read(`${uris[3]}/tools`))).toHaveLength(2);

  const direct = await hub.connect('/mcp/all');
  const [own] = (await direct.listResources()).resources;
  const [listed] = JSON.parse(await read('hub://servers/all/resources'));
  expect(listed.uri).toBe(own.uri.replace('demo://', 'hub://servers/all/0/'));
  expect(await read(listed.uri)).toBe(await read(own.uri, direct));
  expect(await read('hub://servers/all/0/resource/dynamic/text/7')).toContain('Resource 7');
});

test('a scoped key finds no trace of another server', async () => {
  const scoped = await hub.connect('/mcp/$browse', bearer('key-for-files'));
  expect(Object.keys(await json('list_servers', {}, scoped))).toEqual(['my files']);
  expect(await json('search_tools', { query: 'echo' }, scoped)).toEqual({});
  expect(await call(scoped, 'list_tools', { serverName: 'all' })).toBe(
    'Error: Unknown server: "all". Servers: my files.',
  );
  for (const uri of ['hub://servers/all', 'hub://servers/all/0/resource/dynamic/text/7']) {
    await expect(read(uri, scoped)).rejects.toThrow('not found');
  }
});

test("only an admin's key changes a description, and that is audited", async () => {
  const args = { serverName: 'my files', description: 'Reworded' };
  const scoped = await hub.connect('/mcp/$browse', bearer('key-for-files'));
  expect(await call(scoped, 'update_server_description', args)).toContain('only a key that an admin owns');
  expect(await call(client, 'update_server_description', { ...args, description: 'x'.repeat(4001) })).toContain(
    'at most 4,000 characters',
  );
  expect(await json('update_server_description', args)).toEqual({ success: true, ...args });
  expect(await json('list_servers', {}, scoped)).toEqual({ 'my files': 'Reworded' });
  expect(await hub.app.get(DataSource).manager.findBy(AuditEntryEntity, { actorKind: 'key' })).toHaveLength(1);
});

test('a search cuts a long description, and a long answer is not indented', async () => {
  const description = 'A manual. '.repeat(1100);
  await hub.apply({ mcpServers: { wordy: offering({ name: 'explain', description }) } });
  await hub.ready('wordy');
  const found = await call(client, 'search_tools', { query: 'manual' });
  expect(found).toMatch(/^\{\n {2}"wordy"/);
  expect(JSON.parse(found).wordy.tools[0].description).toBe(`${description.slice(0, 1000)}…`);
  const whole = await call(client, 'get_tool', { serverName: 'wordy', toolName: 'explain' });
  expect(whole).not.toContain('\n');
  expect(JSON.parse(whole).description).toBe(description);
});
