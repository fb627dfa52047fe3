import { CallEntity, CallLog } from '@toolway/activity';
import { DataSource } from 'typeorm';
import { bearer, call, countsOf, fixture, offering, startHub, stopHubs } from './support/hub.ts';

const N8N_EXTRAS = { sessionId: 's', action: 'sendMessage', chatInput: 'hi', toolCallId: 'call_1' };
const properties = { path: { type: 'string' }, action: { type: 'string' }, dryRun: { type: 'boolean' } };

let hub;

beforeAll(async () => {
  const mcpServers = {
    a: fixture(),
    'my files': offering(
      { name: 'wipe', inputSchema: { type: 'object', properties } },
      { name: 'label', inputSchema: { type: 'object', properties, additionalProperties: true } },
    ),
  };
  const bearerKeys = [{ name: 'none', token: 'key-for-nothing', accessType: 'servers' }];
  hub = await startHub({ config: { mcpServers, bearerKeys } });
  await hub.ready();
});
afterAll(stopHubs);

describe.each([
  ['/mcp/$smart', 'arguments'],
  ['/mcp/$browse', 'toolArgs'],
])('call_tool on %s', (path, home) => {
  let client;
  const run = (args) => call(client, 'call_tool', args);

  beforeAll(async () => (client = await hub.connect(path)));

  test.each([
    [{ ms: 1 }, 'ms'],
    [{ ms: 1, arguments: {} }, 'ms'],
    [{ args: { ms: 1 } }, 'args'],
    [{ params: '{"ms":1}' }, 'params'],
    [{ parameters: { millis: 1 } }, 'parameters'],
    [{ whatever: { ms: 1 } }, 'whatever'],
    [{ arguments: { other: 1 }, toolArgs: { ms: 1 } }, 'toolArgs'],
  ])('runs nothing for %j, and says where arguments go', async (misplaced, key) => {
    const { content, isError } = await client.callTool({
      name: 'call_tool',
      arguments: { toolName: 'sleep', ...misplaced },
    });
    expect(isError).toBe(true);
    expect(content[0].text).toContain(`"${key}"`);
    expect(content[0].text).toContain(`"${home}": {`);
    expect(content[0].text).toContain('"properties":{"ms":');
    expect((await countsOf(client, 'a')).calls.sleep).toBeUndefined();
  });

  test('does not drop one argument that stands beside the others', async () => {
    expect(await run({ toolName: 'wipe', arguments: { path: '/' }, dryRun: true })).toMatch(/^Error: .*"dryRun"/);
  });

  test('runs nothing for an argument that the server would drop, though it is plainly one of its own', async () => {
    const wipe = (args) => run({ toolName: 'wipe', [home]: args });
    expect(await wipe({ path: '/', dry_run: true })).toBe(
      'Error: Nothing was run: the tool spells "dry_run" as "dryRun".',
    );
    expect(await wipe({ arguments: { dryRun: true } })).toMatch(/^Error: .*no argument "arguments"/);
    expect(await wipe({ dryRun: true, dry_run: true, reason: 'asked' })).toBe('fixture:wipe');
    expect(await run({ toolName: 'label', [home]: { dry_run: true } })).toBe('fixture:label');
  });

  test('does not drop tags that stand outside requestOptions', async () => {
    expect(await run({ toolName: 'wipe', tags: { env: 'dev' } })).toMatch(/^Error: .*"requestOptions": \{"tags"/);
  });

  test.each([
    { arguments: { text: 'hi' }, reason: 'the user asked' },
    { arguments: { text: 'hi' }, toolArgs: { text: 'hi' }, text: 'hi' },
    { toolArgs: '{"text":"hi"}', arguments: {}, args: {} },
  ])('takes %j', async (args) => {
    expect(await run({ toolName: 'echo', ...args })).toBe('hi');
  });

  test('ignores what n8n adds to every call, even where the tool has an argument of that name', async () => {
    expect(await run({ toolName: 'wipe', ...N8N_EXTRAS })).toBe('fixture:wipe');
  });

  test('names the server that is unknown, or the one that has the tool', async () => {
    expect(await run({ serverName: 'b', toolName: 'echo' })).toBe('Error: Unknown server: "b". Servers: a, my files.');
    expect(await run({ serverName: 'a', toolName: 'wipe' })).toContain('my_files-wipe (serverName "my files")');
    expect(await run({ toolName: 'a' })).toMatch(/"a" is a server\. For its tools, call \w+ with \{"serverName":"a"\}/);
  });

  test("does not send an agent searching for the hub's own tool, or where there is nothing to find", async () => {
    expect(await run({ toolName: 'search_tools' })).toContain('Call it directly');
    const empty = await hub.connect(path, bearer('key-for-nothing'));
    expect(await call(empty, 'call_tool', { toolName: 'echo' })).toContain('no tools');
  });
});

test("each use of the hub's own tools leaves one row", async () => {
  const client = await hub.connect('/mcp/$browse/a');
  await call(client, 'search_tools', { query: 'echo' });
  await call(client, 'list_tools', { serverName: 'nope' });
  await call(client, 'update_server_description', { serverName: 'a', description: 'New' });
  await call(client, 'call_tool', { toolName: 'echo', text: 'misplaced' });
  await call(client, 'call_tool', { toolName: 'echo', toolArgs: { text: 'hi' } });

  await hub.app.get(CallLog).flush();
  const query = { where: { endpoint: '$browse/a' }, order: { name: 'ASC' } };
  expect(await hub.app.get(DataSource).manager.find(CallEntity, query)).toMatchObject([
    { name: 'call_tool', outcome: 'refused' },
    { name: 'echo', outcome: 'ok', serverName: 'a' },
    { name: 'list_tools', outcome: 'refused' },
    { name: 'search_tools', outcome: 'ok', serverName: null, principalName: 'first key' },
    { name: 'update_server_description', outcome: 'ok' },
  ]);
});
