import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ResourceUpdatedNotificationSchema, ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { CONFORMANCE_FIXTURE } from './support/conformance.ts';
import { EVERYTHING } from './support/everything.ts';
import { bearer, call, fixture, offering, startHub, stopHubs } from './support/hub.ts';
import { scriptedServer } from './support/scripted-server.ts';
import { cleanUp, until } from './support/upstreams.ts';

const TEXT = 'test://static-text';
const WATCHED = 'test://watched-resource';
const TEMPLATE = 'test://template/{id}/data';
const node = (...args) => ({ command: process.execPath, args });
const app = (name) => offering({ name, _meta: { ui: { resourceUri: 'ui://widget/main', csp: {} }, other: 1 } });

const FILES = ['file:///docs/secret.txt', 'file:///docs/my plan.txt', 'https://example.com'];

let files;
let config;
let hub;

const urisOf = async (client) => (await client.listResources()).resources.map(({ uri }) => uri);
const read = async (client, uri) => (await client.readResource({ uri })).contents[0];

beforeAll(async () => {
  const sample = node(CONFORMANCE_FIXTURE, '--stdio', '--era', 'legacy');
  files = await scriptedServer('legacy', {
    'resources/list': () => ({ resources: FILES.map((uri) => ({ uri, name: uri })) }),
    'resources/templates/list': () => ({
      resourceTemplates: ['file:///docs/{+path}', 'vault://{name}'].map((uriTemplate) => ({
        uriTemplate,
        name: 'any',
      })),
    }),
    'resources/read': ({ uri }) => ({ contents: [{ uri, text: 'content' }] }),
  });
  const withheld = { [FILES[0]]: false, 'file:///docs/机密.txt': false, 'vault://{name}': false };
  config = {
    mcpServers: {
      all: node(EVERYTHING),
      one: sample,
      two: { ...sample, resources: { 'test://static-binary': false }, prompts: { test_simple_prompt: false } },
      plain: fixture('--instructions', 'Be kind.'),
      left: app('draw'),
      right: app('paint'),
      files: files.entry,
      guarded: { ...files.entry, resources: withheld },
    },
    groups: [
      { name: 'mixed', servers: ['all', 'one', 'plain'] },
      { name: 'twins', servers: ['one', 'two'] },
      { name: 'docs', servers: [{ name: 'files', resources: ['file:///docs/{+path}'] }] },
      { name: 'listed', servers: [{ name: 'files', resources: FILES }] },
      { name: 'apps', servers: ['left', 'right'] },
      { name: 'few', servers: [{ name: 'one', prompts: ['test_simple_prompt'], resources: [TEXT, TEMPLATE] }] },
    ],
    bearerKeys: [{ name: 'few', token: 'key-for-few', accessType: 'groups', allowedGroups: ['few'] }],
  };
  hub = await startHub({ config });
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await cleanUp();
});

describe('server-everything, directly and through a group', () => {
  const direct = new Client(
    { name: 'test', version: '1' },
    { capabilities: { elicitation: { form: {}, url: {} }, sampling: {} } },
  );
  let through;

  /** The reply with no field dropped, and with the times and random ids taken out. */
  const raw = async (client, method, params = {}) => {
    const reply = await client
      .request({ method, params }, ResultSchema)
      .catch(({ code, message }) => ({ code, message }));
    const steady = (key, value) => (key === 'blob' && /dynamic/.test(JSON.stringify(reply)) ? atob(value) : value);
    return JSON.parse(JSON.stringify(reply, steady).replace(/\d+:\d\d:\d\d/g, 'TIME'));
  };
  const expectSame = async (method, params) => {
    const renamed = params.name ? { ...params, name: `all-${params.name}` } : params;
    expect(await raw(through, method, renamed)).toEqual(await raw(direct, method, params));
  };

  beforeAll(async () => {
    await direct.connect(new StdioClientTransport({ ...node(EVERYTHING), stderr: 'ignore' }));
    through = await hub.connect('/mcp/mixed');
    // It adds the tools that ask questions once it knows its client.
    const hasAll = async (client) => JSON.stringify(await client.listTools()).includes('trigger-sampling-request');
    await until(async () => (await hasAll(direct)) && (await hasAll(through)));
  });
  afterAll(() => direct.close());

  test.each([
    ['tools/list', 'tools'],
    ['prompts/list', 'prompts'],
    ['resources/list', 'resources'],
    ['resources/templates/list', 'resourceTemplates'],
  ])('%s differs in names alone', async (method, key) => {
    // The hub runs a task in its client's place.
    const asPlain = (item) =>
      item.execution?.taskSupport === 'required' ? { ...item, execution: { taskSupport: 'forbidden' } } : item;
    const own = (await raw(direct, method))[key].map(asPlain);
    const expected = key.startsWith('resource') ? own : own.map((item) => ({ ...item, name: `all-${item.name}` }));
    const listed = (await raw(through, method))[key];
    expect(own.length).toBeGreaterThan(1);
    expect(listed.filter((item) => /^(all-|demo:)/.test(item.uri ?? item.uriTemplate ?? item.name))).toEqual(expected);
  });

  test('every resource reads the same', async () => {
    for (const uri of [...(await urisOf(direct)), 'demo://resource/dynamic/text/3', 'demo://resource/dynamic/blob/3']) {
      await expectSame('resources/read', { uri });
    }
  });

  test('every prompt is the same', async () => {
    const args = { city: 'Oslo', department: 'Engineering', name: 'Alice', resourceType: 'Text', resourceId: '1' };
    for (const { name } of (await direct.listPrompts()).prompts)
      await expectSame('prompts/get', { name, arguments: args });
  });

  test('every tool with no effect and no question gives the same', async () => {
    const args = { message: 'hi', a: 1, b: 2, messageType: 'success', includeImage: true, location: 'Chicago' };
    // These change the server, ask the client, tell of their own process, or fetch from the web.
    const unlike = /^(toggle-|trigger-|simulate-|get-env|gzip-)/;
    const names = (await direct.listTools()).tools.map(({ name }) => name).filter((name) => !unlike.test(name));
    expect(names.length).toBeGreaterThan(5);
    for (const name of names) await expectSame('tools/call', { name, arguments: args });
  });

  test('completions are the same', async () => {
    const complete = (client, ref, name) => raw(client, 'completion/complete', { ref, argument: { name, value: '' } });
    const prompt = (name) => ({ type: 'ref/prompt', name });
    const own = await complete(direct, prompt('completable-prompt'), 'department');
    expect(own.completion.values).not.toEqual([]);
    expect(await complete(through, prompt('all-completable-prompt'), 'department')).toEqual(own);
    const template = { type: 'ref/resource', uri: 'demo://resource/dynamic/text/{resourceId}' };
    expect(await complete(through, template, 'resourceId')).toEqual(await complete(direct, template, 'resourceId'));
  });

  test('instructions are merged, and tasks are not advertised', () => {
    expect(through.getInstructions()).toContain(direct.getInstructions().trim());
    expect(through.getInstructions()).toContain('Be kind.');
    expect([direct, through].map((client) => 'tasks' in client.getServerCapabilities())).toEqual([true, false]);
  });
});

describe('a URI that two servers have', () => {
  test('is qualified in lists, reads and templates, and bare it names the choices', async () => {
    const client = await hub.connect('/mcp/twins');
    const uris = (await urisOf(client)).filter((uri) => uri.endsWith('static-text'));
    expect(uris).toEqual(Array(2).fill(expect.stringMatching(/^test:\/\/toolway-[\da-f]{8}\/static-text$/)));
    for (const uri of uris) expect((await read(client, uri)).uri).toBe(uri);
    await expect(read(client, TEXT)).rejects.toThrow(uris.join(', '));
    const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
    expect((await read(client, uriTemplate.replace('{id}', '42'))).text).toContain('42');
  });

  test('is subscribed to on the right server', async () => {
    const [listener, bystander] = [await hub.connect('/sse/twins'), await hub.connect('/sse/twins')];
    const heard = [];
    for (const [name, client] of Object.entries({ listener, bystander })) {
      client.setNotificationHandler(
        ResourceUpdatedNotificationSchema,
        ({ params }) => void heard.push([name, params.uri]),
      );
    }
    const [, uri] = (await urisOf(listener)).filter((one) => one.endsWith('watched-resource'));
    for (const client of [listener, bystander]) await client.subscribeResource({ uri });
    await bystander.unsubscribeResource({ uri });
    for (const server of ['one', 'two']) await call(listener, `${server}-test_trigger_resource_change`);
    await until(() => heard.length > 0);
    await bystander.ping();
    expect(heard).toEqual([['listener', uri]]);

    // A new definition means a new process, which knows of no subscription.
    const two = { ...config.mcpServers.two, env: { RUN: '2' } };
    await hub.apply({ ...config, mcpServers: { ...config.mcpServers, two } });
    await hub.ready('two');
    await call(listener, 'two-test_trigger_resource_change');
    await until(() => heard.length > 1);
  });

  test('stays a ui:// URI in the tool of an app', async () => {
    const { tools } = await (await hub.connect('/mcp/apps')).listTools();
    const resourceUri = expect.stringMatching(/^ui:\/\/toolway-[\da-f]{8}\/widget\/main$/);
    expect(tools.map(({ _meta }) => _meta)).toEqual(Array(2).fill({ ui: { resourceUri, csp: {} }, other: 1 }));
    expect(tools[0]._meta).not.toEqual(tools[1]._meta);
  });
});

test('a link that no list has leads to the server that gave it, for that caller', async () => {
  const client = await hub.connect('/mcp/mixed');
  await expect(read(client, 'test://embedded-resource')).rejects.toMatchObject({ code: -32002 });
  await call(client, 'one-test_embedded_resource');
  await read(client, 'test://embedded-resource').catch(() => undefined);
  expect(hub.log.findLast(({ msg }) => msg === 'Called')).toMatchObject({
    server: 'one',
    resource: 'test://embedded-resource',
  });
});

test('overrides withhold prompts and resources, however the URI is written', async () => {
  const client = await hub.connect('/mcp/two');
  expect(await urisOf(client)).toEqual([TEXT, WATCHED]);
  for (const uri of ['test://static-binary', 'TEST://static-binary', ' test://static-binary']) {
    await expect(read(client, uri)).rejects.toThrow('Resource not found: "');
  }
  await expect(client.getPrompt({ name: 'test_simple_prompt' })).rejects.toThrow('Unknown prompt');
});

test.each(['/mcp/few', '/mcp', '/mcp/one'])("a group's selection holds for its key on %s", async (path) => {
  const client = await hub.connect(path, bearer('key-for-few'));
  expect(await urisOf(client)).toEqual([TEXT]);
  expect((await client.listPrompts()).prompts).toHaveLength(1);
  expect((await read(client, 'test://template/5/data')).text).toContain('5');
  for (const uri of [
    WATCHED,
    'test://template/../data',
    'test://template/a/b/data',
    'demo://resource/dynamic/text/1',
  ]) {
    await expect(read(client, uri)).rejects.toThrow('Resource not found: "');
    await expect(client.subscribeResource({ uri })).rejects.toThrow('Resource not found: "');
  }
  const ref = { type: 'ref/prompt', name: 'test_prompt_with_arguments' };
  await expect(client.complete({ ref, argument: { name: 'arg1', value: '' } })).rejects.toThrow('Unknown prompt');
});

describe('another spelling of a URI', () => {
  const SECRET = [
    '%73ecret.txt',
    'secret.txt#x',
    'secret.txt?x',
    'secret.txt/',
    '/secret.txt',
    'a%2F..%2Fsecret.txt',
    'SECRET.txt',
  ];
  const spellings = SECRET.map((name) => `file:///docs/${name}`);
  const readable = async (path, uris) => {
    const client = await hub.connect(path);
    const outcomes = await Promise.allSettled(uris.map((uri) => read(client, uri)));
    return uris.filter((_, at) => outcomes[at].status === 'fulfilled');
  };

  test('opens no resource that an override withholds', async () => {
    const others = ['file:///docs/%E6%9C%BA%E5%AF%86.txt', 'vault://key', 'vault://%6Bey/', 'vault://key#/'];
    expect(await readable('/mcp/guarded', [...spellings, ...others])).toEqual([]);
  });

  test('opens none that a selection leaves out, and does not climb out of its template', async () => {
    const outside = ['file:///docs/..%2Fetc', 'file:///docs/%2e%2e/etc', 'file:///docs/..%5Cetc'];
    expect(await readable('/mcp/docs', [...spellings, ...outside])).toEqual([]);
  });

  test('of what is allowed is read, as is a listed URI that a parser would write otherwise', async () => {
    const unlisted = ['file:///docs/a%2Fb.txt', 'file:///docs/100%.txt', 'file:///docs/other.txt?secret.txt'];
    expect(await readable('/mcp/docs', unlisted)).toEqual(unlisted);
    expect(await readable('/mcp/listed', FILES)).toEqual(FILES);
  });
});
