import { namesIn, PASSWORD_HASH, startApiHub } from './support/api.ts';
import { bearer, call, namesOf, offering, stopHubs } from './support/hub.ts';
import { startProvider } from './support/identity/provider.ts';
import { serve } from './support/loopback.ts';

const users = [{ username: 'root', isAdmin: true, password: PASSWORD_HASH }, { username: 'ann' }];
const bearerKeys = [
  { name: 'all', token: 'all-key', accessType: 'all' },
  { name: 'ann', token: 'ann-key', kind: 'user', owner: 'ann' },
];
const CLEAN = { applied: true, problems: [], notes: [] };

let hub;
let service;
const sent = [];

const apply = (content) => hub.apply({ mcpServers: {}, users, bearerKeys, ...content });
const importing = (content) => hub.admin.post('config/import', { text: JSON.stringify(content) });
const stored = (name) => hub.admin.get(`servers/${name}`);
const connect = (path = '/mcp', key = 'all-key') => hub.connect(path, bearer(key));
const describing = (url, path = '/ping') => ({
  openapi: '3.1.0',
  info: { title: 'Shop', version: '1' },
  servers: [{ url }],
  paths: { [path]: { get: { responses: { 200: { description: 'Pong' } } } } },
});

beforeAll(async () => {
  hub = await startApiHub();
  service = await serve(({ url, headers }, response) => {
    if (url === '/ping') sent.push(headers.authorization);
    const body = url === '/openapi.json' ? describing(service.url) : {};
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
});
afterAll(async () => {
  await stopHubs();
  await service.close();
});

describe('a REST service', () => {
  test("runs from MCPHub's entry", async () => {
    const provider = await startProvider();
    const client = await provider.register({
      grant_types: ['client_credentials'],
      response_types: [],
      redirect_uris: [],
    });
    const entry = (type, fields) => ({
      type: 'openapi',
      openapi: { url: `${service.url}/openapi.json`, version: '3.1.0', security: { type, [type]: fields } },
    });
    const mcpServers = {
      plain: entry('http', { scheme: 'basic', credentials: 'a:b' }),
      encoded: entry('http', { scheme: 'basic', credentials: 'YTpi' }),
      oauth: entry('oauth2', { ...client, tokenUrl: `${provider.url}/token` }),
      openid: entry('openIdConnect', { ...client, url: `${provider.url}/.well-known/openid-configuration` }),
    };
    expect(await apply({ mcpServers })).toMatchObject(CLEAN);
    await hub.ready();
    const agent = await connect();
    for (const name of Object.keys(mcpServers)) await call(agent, `${name}-get_ping`);
    await provider.close();
    expect(sent).toEqual(['Basic YTpi', 'Basic YTpi', ...provider.tokens.map((token) => `Bearer ${token}`)]);
  });

  test('has its description and its credential merged whole', async () => {
    const file = (openapi) => ({ mcpServers: { shop: { type: 'openapi', enabled: false, openapi } } });
    const edit = (openapi) => hub.admin.patch('servers/shop', { connection: { openapi } });
    const security = { type: 'header', name: 'X-Key', value: '${A}' };
    await apply(file({ schema: describing(service.url), security }));
    await edit({ schema: describing(service.url, '/mine'), security: { value: '${B}' }, operations: ['get_*'] });
    const next = { schema: describing(service.url, '/next'), security: { ...security, type: 'query' } };
    expect(await apply(file(next))).toMatchObject(CLEAN);
    expect((await stored('shop')).connection.openapi).toEqual({
      ...next,
      operations: ['get_*'],
      exceptOperations: [],
      externalRefs: false,
    });

    await edit({ schema: null, url: `${service.url}/openapi.json` });
    expect(await apply(file({ schema: describing(service.url) }))).toMatchObject(CLEAN);
    expect(Object.keys((await stored('shop')).connection.openapi).sort()).toEqual([
      'exceptOperations',
      'externalRefs',
      'operations',
      'schema',
    ]);
  });

  test('does not give its stored secret to a description that names another address', async () => {
    const file = (url, value) => ({
      mcpServers: {
        kept: {
          type: 'openapi',
          enabled: false,
          openapi: { schema: describing(url), security: { type: 'bearer', value } },
        },
      },
    });
    await importing(file(service.url, 'a-secret'));
    expect((await importing(file(service.url, '${input:key}'))).items).toMatchObject([{ action: 'same' }]);
    expect((await importing(file('http://127.0.0.1:9', '${input:key}'))).items).toMatchObject([
      { action: 'skip', reason: expect.stringContaining('openapi.security.value would be lost') },
    ]);
  });
});

describe("MCPHub's prompts and resources", () => {
  const greet = { id: '1', name: 'greet', template: 'Hello {{who}}', arguments: [{ name: 'who', required: true }] };
  const draft = { id: '2', name: 'draft', template: 'Soon', enabled: false };
  const resources = [
    { id: '3', uri: 'docs://guide', content: 'Be kind' },
    { id: '4', uri: 'docs://old', content: 'Gone', enabled: false },
  ];
  const offered = async () => namesIn((await (await connect('/mcp', 'ann-key')).listPrompts()).prompts).sort();
  const defined = async () => namesIn((await stored('hub-library')).connection.prompts).sort();

  test('reach every user of the file, under their own names', async () => {
    expect(await apply({ prompts: [greet, draft], resources })).toMatchObject(CLEAN);
    await hub.ready();
    const agent = await connect('/mcp', 'ann-key');
    expect(await offered()).toEqual(['greet']);
    expect((await agent.getPrompt({ name: 'greet', arguments: { who: 'Ann' } })).messages[0].content.text).toBe(
      'Hello Ann',
    );
    expect((await agent.listResources()).resources.map(({ uri }) => uri)).toEqual(['docs://guide']);
  });

  test('come and go one by one, and one that cannot be read stays as it was', async () => {
    await hub.admin.put('servers/hub-library/prompts/mine', { template: 'Mine' });
    const { problems } = await apply({
      prompts: [
        { ...draft, template: [] },
        { name: 'new', template: 'New' },
      ],
    });
    expect(problems).toEqual([expect.stringContaining('prompts[0].template must be text. The prompt is skipped')]);
    expect(await stored('hub-library')).toMatchObject({
      connection: { resources: [] },
      prompts: { draft: { enabled: false } },
    });
    expect(await defined()).toEqual(['draft', 'mine', 'new']);

    await apply({ prompts: [{ ...draft, enabled: true }] });
    expect([await defined(), (await stored('hub-library')).prompts]).toEqual([['draft', 'mine'], {}]);
    await apply({ prompts: [] });
    expect((await hub.admin.send('GET', 'servers/hub-library')).status).toBe(404);
  });

  test('are added to by an import, and never take the place of another server', async () => {
    await importing({ prompts: [greet] });
    await importing({ mcpServers: {}, prompts: [draft] });
    expect(await defined()).toEqual(['draft', 'greet']);

    await hub.admin.put('servers/hub-library', { enabled: false, connection: { type: 'stdio', command: 'never-run' } });
    expect((await importing({ prompts: [greet] })).problems).toEqual([expect.stringContaining('is no library')]);
    const { problems } = await apply({
      mcpServers: { 'hub-library': { command: 'never-run', enabled: false } },
      prompts: [greet],
    });
    expect(problems).toEqual([expect.stringContaining('which the file has too')]);
    expect((await stored('hub-library')).connection.type).toBe('stdio');
  });
});

describe('a group', () => {
  const notes = () => ({
    ...offering('get_note', 'get_all', { name: 'find', annotations: { readOnlyHint: true } }, 'wipe'),
    tags: { team: 'a' },
    tools: { 'notes-get_note': { readOnly: true } },
  });

  test('selects by patterns and rules, and by no "*" that MCPHub took as plain text', async () => {
    const groups = [
      { name: 'old', servers: [{ name: 'notes', tools: ['*', 'get_*', 'find'] }] },
      {
        name: 'patterns',
        servers: [{ name: 'notes', tools: ['find'], toolPatterns: ['get_*'], exceptTools: ['*_all'] }],
      },
      { name: 'ruled', rules: [{ serverTags: { team: 'a' }, readOnly: true }] },
      { name: 'slip', rules: [{ tags: { team: 'b' } }] },
    ];
    expect(await apply({ mcpServers: { notes: notes() }, groups })).toMatchObject({
      problems: [expect.stringContaining('groups[3].rules[0].tags is no key of a rule')],
      notes: [expect.stringContaining('Put a pattern in "toolPatterns"')],
    });
    await hub.ready();
    const toolsOf = async (group) => (await namesOf(await connect(`/mcp/${group}`))).sort();
    expect(await toolsOf('old')).toEqual(['notes-find']);
    expect(await toolsOf('patterns')).toEqual(['notes-find', 'notes-get_note']);
    expect(await toolsOf('ruled')).toEqual(['notes-find', 'notes-get_note']);
  });
});

test('an import does not move the registry or its token, and a file can', async () => {
  const [url, other] = [`${service.url}/own`, `${service.url}/other`];
  const registry = () => hub.admin.get('config/export?secrets=true').then(({ systemConfig }) => systemConfig);
  await apply({ systemConfig: { registry: { url, token: 'own-token' } } });
  const { items } = await importing({ systemConfig: { registry: { url: other, token: 'other-token' } } });
  expect(items.map(({ action }) => action)).toEqual(['skip', 'skip']);
  expect((await importing({ exportedBy: 'Toolway' })).items).toMatchObject([{ name: 'registry.url', action: 'skip' }]);
  await apply({ systemConfig: { registry: { url: 'nowhere', token: 'other-token' } } });
  expect(await registry()).toEqual({ 'registry.url': url, 'registry.token': 'own-token' });
  await apply({ systemConfig: { registry: { url: '' } } });
  expect(await registry()).toEqual({ 'registry.url': '' });
});

test("the hub's review policy and read-only marks outlast an import, and an edit of other fields", async () => {
  const file = (more) => ({ mcpServers: { guarded: { command: 'never-run', enabled: false, ...more } } });
  const guards = { review: 'hold', tools: { wipe: { readOnly: false }, find: { readOnly: true } } };
  await apply(file({ review: 'flag', tools: { find: { description: 'Finds' } } }));
  expect((await stored('guarded')).review).toBe('flag');
  await hub.admin.patch('servers/guarded', guards);
  await apply(file({ review: 'flag' }));
  const { notes } = await importing(file({ review: 'accept', tools: { wipe: { readOnly: true } } }));
  expect(notes).toContainEqual(expect.stringContaining('keeps the review policy hold'));
  expect(await stored('guarded')).toMatchObject(guards);
});
