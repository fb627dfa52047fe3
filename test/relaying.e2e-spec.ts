import { bearer, call, fixture, namesOf, offering, startHub, stopHubs } from './support/hub.ts';
import { scriptedServer } from './support/scripted-server.ts';
import { cleanUp, FIXTURE, serve, until } from './support/upstreams.ts';
import { post, STATELESS, toolCall } from './support/wire.ts';

const ODD_TOOL = {
  name: 'odd',
  title: 'Odd',
  description: '<img src=x onerror=alert(1)> $(rm -rf ~) `id` ${HOME}',
  inputSchema: {
    type: 'object',
    properties: { node: { $ref: '#/definitions/node' } },
    definitions: { node: { type: 'object', properties: { next: { $ref: '#/definitions/node' } } } },
    'x-vendor': [1, null],
  },
  annotations: { readOnlyHint: true, vendorHint: 1 },
  _meta: { 'example.com/key': 'value' },
  unknownField: { kept: true },
};
const RICH = {
  content: [
    { type: 'image', data: 'AAAA', mimeType: 'image/png' },
    { type: 'audio', data: 'BBBB', mimeType: 'audio/wav', annotations: { priority: 1 } },
    { type: 'resource_link', uri: 'file:///a.txt', name: 'a' },
    { type: 'resource', resource: { uri: 'file:///b.txt', text: 'b' } },
  ],
  structuredContent: { deep: [{ list: [] }] },
  isError: true,
  _meta: { trace: 'x' },
  unknownField: 1,
};
const AWKWARD = ['查询天气', '查询地图', 'has space', 'x'.repeat(100), `${'x'.repeat(100)}y`];

let config;
let hub;
let client;
let key;

const raw = (body, path = '') =>
  post(`${hub.url}/mcp${path}`, body, { ...key, ...STATELESS, 'mcp-protocol-version': '2025-11-25' });
const withName = (name, entry) => ({ ...entry, args: [...entry.args, '--name', name] });

beforeAll(async () => {
  const sloppy = await scriptedServer('legacy', {
    initialize: () => ({
      protocolVersion: '2025-11-25',
      capabilities: { tools: {}, extensions: { 'com.example/flag': true, 'com.example/sound': {} } },
      serverInfo: { name: 'sloppy', version: 1 },
    }),
    'tools/call': ({ _meta: { progressToken } }, send) => {
      for (const progress of [1, 2, 3]) send({ method: 'notifications/progress', params: { progressToken, progress } });
      return { content: [] };
    },
  });
  config = {
    mcpServers: {
      sloppy: sloppy.entry,
      stdio: fixture(),
      http: { type: 'streamable-http', url: (await serve(FIXTURE, '--http')).url },
      sse: { type: 'sse', url: (await serve(FIXTURE, '--sse')).url },
      chunked: fixture('--chunk', '1'),
      paged: fixture('--tools', '250', '--page-size', '7', '--only-extra', '--repeat-cursor'),
      mixed: offering(ODD_TOOL, 'good', { name: 'bad', inputSchema: 'none' }),
      awkward: offering(...AWKWARD),
      a: withName('a', offering('b-c')),
    },
  };
  hub = await startHub({ config });
  key = bearer(hub.key);
  await hub.ready();
  client = await hub.connect();
});
afterAll(async () => {
  await stopHubs();
  await cleanUp();
});

describe('lists', () => {
  test('pages are followed, and a cursor that repeats ends them with a warning', async () => {
    const names = (await namesOf(client)).filter((name) => name.startsWith('paged-'));
    expect(names.toSorted()).toEqual(Array.from({ length: 250 }, (_, index) => `paged-tool_${index}`).toSorted());
    expect(JSON.stringify(hub.log.filter(({ level, server }) => level === 'warn' && server === 'paged'))).toMatch(
      /cursor/,
    );
  });

  test('a definition is equal to the original but for its name', async () => {
    const { json } = await raw({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
    expect(json.result.tools).toContainEqual({ ...ODD_TOOL, name: 'mixed-odd' });
  });

  test('a malformed tool is flagged, and its neighbours work', async () => {
    expect((await namesOf(client)).filter((name) => name.startsWith('mixed-'))).toEqual(['mixed-odd', 'mixed-good']);
    expect(await call(client, 'mixed-good')).toBe('fixture:good');
    expect(JSON.stringify(hub.log.filter(({ level }) => level === 'warn'))).toMatch(/mixed.*bad/);
  });

  test('lists and search follow tools that are added, reworded and removed', async () => {
    const smart = await hub.connect('/mcp/$smart');
    const found = async (query) => JSON.parse(await call(smart, 'search_tools', { query })).tools[0]?.name;
    const offer = (...descriptions) =>
      call(client, 'http-set_tools', {
        tools: descriptions.map((description) => ({ name: 'new', description, inputSchema: { type: 'object' } })),
      });
    await offer('Feeds the giraffe');
    await until(async () => (await found('giraffe')) === 'http-new');
    await offer('Feeds the walrus');
    await until(async () => (await found('walrus')) === 'http-new');
    expect(await found('giraffe')).toBeUndefined();
    await offer();
    await until(async () => !(await namesOf(client)).includes('http-new'));
    expect(await found('walrus')).toBeUndefined();
  });
});

describe.each([
  ['directly', (name, args) => [`{"name":"${name}","arguments":${args}}`, '']],
  [
    'through call_tool',
    (name, args) => [`{"name":"call_tool","arguments":{"toolName":"${name}","arguments":${args}}}`, '/$smart'],
  ],
])('called %s', (_, route) => {
  function send(name, args) {
    const [params, path] = route(name, typeof args === 'string' ? args : JSON.stringify(args));
    return raw(`{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":${params}}`, path);
  }

  describe.each(['stdio', 'http', 'sse'])('over %s', (server) => {
    test('results and errors arrive as they were sent', async () => {
      expect((await send(`${server}-reply`, { result: RICH })).json.result).toEqual(RICH);
      const error = { code: -32602, message: 'No.', data: { why: [1] } };
      expect((await send(`${server}-reply`, { error })).json.error).toEqual(error);
    });

    test('numbers keep their digits, both ways', async () => {
      const numbers = '{"big":12345678901234567890123,"exact":1.10}';
      expect((await send(`${server}-received`, numbers)).json.result.content[0].text).toContain(numbers);
      const { text } = await send(`${server}-reply`, `{"result":{"content":[],"structuredContent":${numbers}}}`);
      expect(text).toContain(numbers);
      expect(text).toContain('"id":9007199254740993');
    });
  });
});

test.each(['{}', '{"code":"E_DISK","message":"Disk full"}', '{"code":1}'])(
  'the broken error %s reaches a client as one that it can read',
  async (error) => {
    const calling = client.callTool({ name: 'stdio-reply', arguments: { error } }, undefined, { timeout: 5000 });
    await expect(calling).rejects.toMatchObject({ code: -32603, message: expect.stringContaining(error) });
  },
);

test("a server's malformed greeting keeps no client out, of its own endpoint or of a shared one", async () => {
  expect((await hub.connect()).getServerCapabilities().extensions).toEqual({ 'com.example/sound': {} });
  expect(await namesOf(await hub.connect('/mcp/sloppy'))).toEqual(['run']);
});

test('progress reaches the client ahead of its result, though the server sends all at once', async () => {
  const request = toolCall('sloppy-run');
  request.params._meta = { progressToken: 'p' };
  const { messages } = await raw(request);
  expect(messages.map(({ params }) => params?.progress ?? 'result')).toEqual([1, 2, 3, 'result']);
});

test('a repeated key forwards the name that was authorised', async () => {
  const params = '{"name":"stdio-crash","name":"stdio-received"}';
  const { json } = await raw(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`);
  expect(json.result.content[0].text).not.toContain('crash');
});

test('text split across chunks arrives exact', async () => {
  const text = '汉字 🦒 \u2028\u2029 \r\n é';
  expect(await call(client, 'chunked-echo', { text })).toBe(text);
  expect(await call(await hub.connect('/sse'), 'chunked-echo', { text })).toBe(text);
});

test.each(['stdio', 'http', 'sse'])('a 20 MB result arrives whole over %s', async (server) => {
  const { json } = await raw(toolCall(`${server}-blob`, { bytes: 20_000_000 }));
  expect(json.result.content[0].text).toHaveLength(20_000_000);
});

test('a meta-tool tolerates an extra argument, and arguments in a string', async () => {
  const args = { toolName: 'stdio-echo', arguments: '{"text":"hi"}', sessionId: 'extra' };
  expect((await raw(toolCall('call_tool', args), '/$smart')).json.result.content[0].text).toBe('hi');
  expect((await raw(toolCall('call_tool', JSON.stringify(args)), '/$smart')).json.result.content[0].text).toBe('hi');
});

test('names are legal and unique, lead to the right tool, and outlast a new server and a restart', async () => {
  const routes = async (through) => {
    const names = (await namesOf(through)).filter((name) => /^(a-|awkward)/.test(name));
    return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await call(through, name)])));
  };
  const first = await routes(client);
  expect(Object.values(first)).toEqual(['a:b-c', ...AWKWARD.map((name) => `fixture:${name}`)]);

  const { a, awkward } = config.mcpServers;
  const grown = { mcpServers: { 'a-b': withName('a-b', offering('c')), a, awkward } };
  await hub.apply(grown);
  await hub.ready();
  const second = await routes(client);
  expect(second).toMatchObject(first);
  expect(Object.values(second)).toContain('a-b:c');
  for (const name of Object.keys(second)) expect(name).toMatch(/^[\w-]{1,64}$/);

  await hub.stop();
  hub = await startHub({ config: grown, storage: hub.storage });
  await hub.ready();
  expect(await routes(await hub.connect('/mcp', key))).toEqual(second);
});
