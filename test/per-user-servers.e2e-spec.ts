import {
  ResourceUpdatedNotificationSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { DataSource } from 'typeorm';
import { namesIn, startApiHub, stdio } from './support/api.ts';
import { CONFORMANCE_FIXTURE } from './support/conformance.ts';
import { prepareStorage } from './support/database.ts';
import { startEmbeddingService } from './support/embedding-service.ts';
import { bearer, call, fixture, namesOf, offering, stopHubs, textOf } from './support/hub.ts';
import { causesAudited } from './support/identity/audit.ts';
import { callbackFrom, connectUser } from './support/identity/flows.ts';
import { startProtectedServer } from './support/identity/protected-server.ts';
import { startProvider } from './support/identity/provider.ts';
import { scriptedServer } from './support/scripted-server.ts';
import { watch } from './support/supervision.ts';
import { cleanUp, until } from './support/upstreams.ts';

const USERS = ['one', 'two'];
const TOKEN = { env: [{ name: 'SERVICE_TOKEN', description: 'From your profile' }] };
let hub, provider, server, embeddings, one, two;

async function userOn(on, username: string) {
  const api = await on.signIn(username);
  const { token: key } = await api.post('keys', { name: `key of ${username} ${Math.random()}`, grant: { all: true } });
  return { ...api, key, connect: (path = '/mcp') => on.connect(path, bearer(key)) };
}

const addRemote = (perUser: object) =>
  hub.admin.post('servers', { name: 'notes', connection: { type: 'streamable-http', url: server.url }, perUser });
const addProcess = (more = {}) =>
  hub.admin.post('servers', { name: 'notes', ...stdio(fixture()), perUser: TOKEN, ...more });
const giveToken = (user, value: string) => user.patch('connections/notes/values', { env: { SERVICE_TOKEN: value } });
const giveKey = (user, value: string) => user.patch('connections/notes/values', { headers: { 'X-Api-Key': value } });
const untilState = (user, state: string) => until(async () => (await user.get('connections/notes')).state === state);
const isAlive = (pid) =>
  Promise.resolve()
    .then(() => process.kill(Number(pid), 0))
    .catch(() => false);
const link = () => `${hub.url}/connections?server=notes`;

beforeAll(async () => {
  [provider, embeddings] = await Promise.all([
    startProvider({ first: {}, second: {} }),
    startEmbeddingService(async (text) => [text.length, 1]),
  ]);
  server = await startProtectedServer({ issuer: provider.url, keys: { first: 'key-1', second: 'key-2' } });
  const smartRouting = { openaiApiBaseUrl: embeddings.url, openaiApiKey: 'key', openaiApiEmbeddingModel: 'toy' };
  hub = await startApiHub({
    users: [...USERS, 'outsider'],
    config: { systemConfig: { smartRouting } },
    variables: { TOOLWAY_EMBEDDINGS: 'openai', HUB_ONLY: "the hub's" },
  });
  await hub.admin.patch('settings', { 'oauth.privateNetworks': ['127.0.0.1'] });
  await hub.admin.post('teams', { name: 'all', members: USERS, grant: { all: true } });
  [one, two] = [await userOn(hub, 'one'), await userOn(hub, 'two')];
});
afterEach(() => hub.admin.send('DELETE', 'servers/notes?force=true'));
afterAll(async () => {
  await stopHubs();
  await cleanUp();
  await Promise.all([provider.close(), server.close(), embeddings.close()]);
});

describe('before a user has connected', () => {
  it('a server offers one tool, and every call answers with the link', async () => {
    await addRemote({ oauth: true });
    const client = await one.connect();
    expect(await namesOf(client)).toEqual(['notes-connect']);
    for (const name of ['notes-connect', 'notes-whoami']) {
      const result = await client.callTool({ name });
      expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(link())]);
    }
    await expect(client.getPrompt({ name: 'notes-any' })).rejects.toMatchObject({
      code: -31006,
      data: { url: link() },
    });
    expect(await call(await one.connect('/mcp/notes'), 'whoami')).toContain(link());
    expect(await call(await one.connect('/mcp/$smart'), 'call_tool', { toolName: 'notes-whoami' })).toContain(link());
    expect(textOf(await one.post('catalog/call-tool', { name: 'notes-connect' }))).toContain(link());
  });

  it('that holds in a group that selects its tools, and only for those who may use it', async () => {
    await addRemote({ oauth: true });
    await hub.admin.put('groups/reading', { members: [{ server: 'notes', tools: ['whoami'] }] });
    const client = await one.connect('/mcp/reading');
    expect(await namesOf(client)).toEqual(['notes-connect']);
    expect((await hub.admin.get('groups/reading')).problems).toEqual([]);
    await connectUser(one, 'notes', 'first');
    expect(await namesOf(client)).toEqual(['notes-whoami']);

    const outsider = await hub.signIn('outsider');
    expect(await outsider.items('connections')).toEqual([]);
    expect((await outsider.send('POST', 'connections/notes/sign-in')).status).toBe(404);
  });

  it('a key with no owner is told that it needs one', async () => {
    await addRemote({ oauth: true });
    const { token } = await hub.admin.post('keys', { name: 'ownerless', owner: null, grant: { all: true } });
    expect(await call(await hub.connect('/mcp', bearer(token)), 'notes-whoami')).toContain('acts for no user');
  });
});

describe('with OAuth', () => {
  beforeEach(() => addRemote({ oauth: true }));

  it('each user has their own tools and results, and their open client is told', async () => {
    const [first, second] = [await one.connect(), await two.connect()];
    let isTold = false;
    first.setNotificationHandler(ToolListChangedNotificationSchema, () => void (isTold = true));
    await namesOf(first);
    await connectUser(one, 'notes', 'first');
    await until(() => isTold);
    expect(await namesOf(second)).toEqual(['notes-connect']);

    await connectUser(two, 'notes', 'second');
    const answers = await Promise.all(
      Array.from({ length: 40 }, (_, n) => call([first, second][n % 2], 'notes-whoami')),
    );
    expect(answers).toEqual(answers.map((_, n) => `whoami: ${['first', 'second'][n % 2]}`));
    expect(await namesOf(first)).toEqual(['notes-whoami', 'notes-write', 'notes-quote', 'notes-notes_of_first']);
    await expect(call(second, 'notes-notes_of_first')).rejects.toThrow('Unknown tool');
    expect(await one.get('connections/notes')).toMatchObject({
      state: 'connected',
      toolCount: 4,
      signIn: { scopes: ['read'] },
    });
  });

  it("a user's tools are found by meaning for them, and for nobody else, admins included", async () => {
    await connectUser(one, 'notes', 'first');
    const search = (api) => api.get('catalog/search?q=notebook');
    await until(
      async () =>
        (await search(one)).mode === 'hybrid' && namesIn((await search(one)).items).includes('notes-notes_of_first'),
    );

    const seen = [
      await search(two),
      await search(hub.admin),
      ...(await Promise.all(['catalog', 'servers/notes/catalog', 'access/view?user=one'].map(hub.admin.items))),
    ];
    expect(JSON.stringify([seen, await hub.app.get(DataSource).query('SELECT * FROM catalogs')])).not.toContain(
      'notes_of_first',
    );
  });

  it('a sign-in is finished only by the user who began it', async () => {
    const answer = await callbackFrom((await one.post('connections/notes/sign-in')).url, 'second');
    const passedOn = await fetch(answer, { redirect: 'manual' });
    expect(passedOn.headers.get('location')).toBe(`${hub.url}/connections/callback#${answer.searchParams}`);
    expect((await two.problem('POST', 'connections/callback', { query: answer.search })).code).toBe('callback_refused');
    expect((await causesAudited(hub, 'connection.refuse'))[0]).toBe('another user has begun it');
    expect([(await one.get('connections/notes')).state, (await two.get('connections/notes')).state]).toEqual([
      'not-connected',
      'not-connected',
    ]);
  });

  it('a call that needs more scope, or whose sign-in has ended, answers with the link', async () => {
    await connectUser(one, 'notes', 'first');
    const client = await one.connect();
    expect(await call(client, 'notes-write')).toContain(link());
    expect((await one.get('connections/notes')).signIn.wantedScopes).toEqual(['write']);
    await connectUser(one, 'notes', 'first');
    expect(await call(client, 'notes-write')).toBe('write: first');

    await provider.endGrants();
    server.refused.add(server.seen.at(-1).authorization.replace('Bearer ', ''));
    expect(await call(client, 'notes-whoami')).toContain(link());
    expect([(await one.get('connections/notes')).state, await namesOf(client)]).toEqual([
      'incomplete',
      ['notes-connect'],
    ]);
  });

  it('an admin sees who has connected, and can disconnect them', async () => {
    await connectUser(one, 'notes', 'first');
    expect(await hub.admin.items('servers/notes/connections')).toMatchObject([{ username: 'one', isComplete: true }]);
    await hub.admin.delete('servers/notes/connections/one');
    expect(await call(await one.connect(), 'notes-whoami')).toContain(link());
    expect(provider.requests.at(-1)).toBe('revocation');
  });
});

describe('with a header', () => {
  beforeEach(() => addRemote({ headers: [{ name: 'X-Api-Key' }] }));

  it('each user is known by their own, and is told when it is wrong', async () => {
    await giveKey(one, ' key-1\n');
    await giveKey(two, 'wrong');
    expect(await call(await one.connect(), 'notes-whoami')).toBe('whoami: first');
    const client = await two.connect();
    expect(await call(client, 'notes-whoami')).toMatch(
      /does not accept the user's credential.*connections\?server=notes/,
    );
    await untilState(two, 'refused');
    expect((await hub.admin.get('servers/notes')).status.state).toBe('idle');

    await giveKey(two, 'key-2');
    expect(await call(client, 'notes-whoami')).toBe('whoami: second');
  });

  it('tools that could not be read are tried again, also after the copy has gone', async () => {
    server.canList = false;
    await giveKey(one, 'key-1');
    await untilState(one, 'failing');
    await hub.admin.patch('servers/notes', { idleTimeoutMs: 1 });
    await until(async () => (await hub.admin.get('servers/notes')).status.instances[0].isolatedCopies === 0);
    await hub.admin.patch('servers/notes', { idleTimeoutMs: null });
    server.canList = true;
    expect(await namesOf(await one.connect())).toContain('notes-whoami');
  });

  it("a user's own tool yields its name to one that everyone has", async () => {
    await hub.admin.post('servers?wait=ready', { name: 'rival', ...stdio(offering('whoami')) });
    await hub.admin.put('groups/mixed', { members: [{ server: 'notes' }, { server: 'rival', alias: 'notes' }] });
    await giveKey(one, 'key-1');
    const client = await one.connect('/mcp/mixed');
    const names = (await namesOf(client)).filter((name) => name.includes('whoami'));
    expect(await Promise.all(names.map((name) => call(client, name)))).toEqual(['fixture:whoami', 'whoami: first']);
    expect(names[0]).toBe('notes-whoami');
    await hub.admin.delete('servers/rival?force=true');
  });

  it('a user who has lost the server can still remove it', async () => {
    await giveKey(one, 'key-1');
    await hub.admin.patch('teams/all', { members: ['two'] });
    expect((await one.send('PATCH', 'connections/notes/values', {})).status).toBe(404);
    await one.delete('connections/notes');
    expect(await one.items('connections')).toEqual([]);
    await hub.admin.patch('teams/all', { members: USERS });
  });

  it('nobody reads it back', async () => {
    expect((await giveKey(one, 'key-1')).fields).toEqual([
      { kind: 'headers', name: 'X-Api-Key', description: '', required: true, isSet: true },
    ]);
    await expect(call(await one.connect(), 'notes-quote')).rejects.toThrow('HTTP 500');
    const places = [
      await hub.app.get(DataSource).query('SELECT * FROM credentials'),
      hub.log,
      ...(await Promise.all(
        ['servers/notes/logs', 'audit', 'config/export'].map((path) => hub.admin.send('GET', path)),
      )),
    ];
    expect(JSON.stringify(places)).toContain('Cannot use ***');
    expect(JSON.stringify(places)).not.toContain('key-1');
  });

  it.each([
    [{ headers: { Host: 'elsewhere' } }, 'headers.Host: is not a value'],
    [{ env: { NODE_OPTIONS: '--inspect' } }, 'env.NODE_OPTIONS: is not a value'],
    [{ headers: { 'X-Api-Key': 'a\r\nHost: elsewhere' } }, 'must be one line'],
    [{ url: 'http://127.0.0.1:1' }, 'url'],
  ])('a member cannot set %j', async (values, detail) => {
    expect(await one.problem('PATCH', 'connections/notes/values', values)).toMatchObject({
      status: 400,
      detail: expect.stringContaining(detail),
    });
  });

  it('it does not follow the server to another address', async () => {
    await giveKey(one, 'key-1');
    const other = await startProtectedServer({ keys: { first: 'key-1' } });
    await hub.admin.patch('servers/notes', { connection: { url: other.url } });
    expect(await call(await one.connect(), 'notes-whoami')).toContain(link());
    await other.close();
    expect(other.seen).toEqual([]);
  });
});

describe('a subscription', () => {
  const KEY = { headers: [{ name: 'X-Api-Key' }] };
  let files;
  beforeEach(async () => {
    files = await scriptedServer('legacy', {
      'resources/subscribe': ({ uri }) =>
        uri === 'file:///locked' ? Promise.reject({ code: 1, message: 'Locked' }) : {},
    });
    await hub.admin.post('servers', { name: 'notes', connection: files.entry, perUser: KEY });
  });

  it("is answered by the user's own copy, or with the link", async () => {
    const client = await one.connect('/mcp/notes');
    await expect(client.subscribeResource({ uri: 'file:///a' })).rejects.toMatchObject({ data: { url: link() } });
    await giveKey(one, 'key-1');
    await expect(client.subscribeResource({ uri: 'file:///locked' })).rejects.toThrow('Locked');
    expect(await client.subscribeResource({ uri: 'file:///a' })).toEqual({});
  });

  it("ends at a user's copy while another user keeps theirs", async () => {
    await giveKey(one, 'key-1');
    await giveKey(two, 'key-2');
    const clients = [await one.connect('/mcp/notes'), await two.connect('/mcp/notes')];
    for (const client of clients) await client.subscribeResource({ uri: 'file:///a' });
    await clients[0].unsubscribeResource({ uri: 'file:///a' });
    await until(() => files.received('resources/unsubscribe').length === 1);
  });
});

describe('with a process', () => {
  it('each user has one, for all their clients, with their values as plain text', async () => {
    await addProcess();
    await giveToken(one, '${HUB_ONLY} $(id)');
    await giveToken(two, 'second token');
    const clients = [await one.connect(), await hub.connectModern('/mcp', bearer(one.key)), await two.connect()];
    const [first, again, second] = await Promise.all(clients.map((client) => call(client, 'notes-pid')));
    expect([again === first, second === first]).toEqual([true, false]);
    const tokens = await Promise.all(
      clients.map(async (client) => JSON.parse(await call(client, 'notes-env')).SERVICE_TOKEN),
    );
    expect(tokens).toEqual(['${HUB_ONLY} $(id)', '${HUB_ONLY} $(id)', 'second token']);
    expect((await hub.admin.get('servers/notes')).status.instances).toMatchObject([{ pid: null, isolatedCopies: 2 }]);
  });

  it('it ends when its user changes a value, disconnects, or is disabled', async () => {
    await addProcess();
    await hub.admin.post('users', { username: 'leaver', password: 'a-password-for-tests', grant: { all: true } });
    const leaver = await userOn(hub, 'leaver');
    const client = await leaver.connect();
    for (const end of [
      () => giveToken(leaver, 'next'),
      () => leaver.delete('connections/notes'),
      () => hub.admin.patch('users/leaver', { enabled: false }),
    ]) {
      await giveToken(leaver, 'token');
      const pid = await call(client, 'notes-pid');
      await end();
      await until(async () => !(await isAlive(pid)));
    }
    await hub.admin.delete('users/leaver');
    expect(await hub.admin.items('servers/notes/connections')).toEqual([]);
  });

  it('it sleeps when idle, with its tools still listed', async () => {
    await addProcess({ idleTimeoutMs: 200 });
    await giveToken(one, 'token');
    const client = await one.connect();
    const pid = await call(client, 'notes-pid');
    const copies = async () => (await hub.admin.get('servers/notes')).status.instances[0].isolatedCopies;
    await until(async () => (await copies()) === 0);
    expect(await namesOf(client)).toContain('notes-pid');
    expect([await copies(), await isAlive(pid)]).toEqual([0, false]);
  });

  it('an idle one makes room, and a busy one does not', async () => {
    await addProcess({ maxIsolated: 1 });
    await giveToken(one, 'first');
    const [first, second] = [await one.connect(), await two.connect()];
    const pid = await call(first, 'notes-pid');
    const cancel = new AbortController();
    await new Promise((onprogress) =>
      first
        .callTool({ name: 'notes-sleep', arguments: { ms: 60_000 } }, undefined, { signal: cancel.signal, onprogress })
        .catch(() => undefined),
    );
    await giveToken(two, 'second');
    await expect(call(second, 'notes-pid')).rejects.toThrow('all 1 are taken');

    cancel.abort();
    await until(() => call(second, 'notes-pid').catch(() => false));
    expect(await isAlive(pid)).toBe(false);
  });

  it.each([
    ['least-busy', [1, 1]],
    ['tag-match-unique', [2, 0]],
  ])('with %s, the copies that read the lists are spread as %j', async (instanceSelectionStrategy, copies) => {
    await addProcess({ instanceSelectionStrategy, instances: [{ id: 'a' }, { id: 'b' }] });
    for (const user of [one, two]) {
      await giveToken(user, 'token');
      expect(await namesOf(await user.connect())).toContain('notes-echo');
    }
    expect(
      watch(hub, 'notes')
        .reports()
        .map(({ isolatedCopies }) => isolatedCopies),
    ).toEqual(copies);
  });

  it("a resource's updates reach only the user whose process has it", async () => {
    await addProcess(stdio({ command: process.execPath, args: [CONFORMANCE_FIXTURE, '--stdio', '--era', 'legacy'] }));
    const heard = { one: 0, two: 0 };
    const clients = [];
    for (const [name, user] of Object.entries({ one, two })) {
      await giveToken(user, name);
      const client = await user.connect('/mcp/notes');
      client.setNotificationHandler(ResourceUpdatedNotificationSchema, () => void heard[name]++);
      await client.subscribeResource({ uri: 'test://watched-resource' });
      clients.push(client);
    }
    await call(clients[0], 'test_trigger_resource_change');
    await until(() => heard.one === 1);
    await call(clients[1], 'test_trigger_resource_change');
    await until(() => heard.two > 0);
    expect(heard).toEqual({ one: 1, two: 1 });
  });

  it.each(['NODE_OPTIONS', 'PATH', 'LD_PRELOAD', 'https_proxy', 'npm_config_registry'])(
    'an admin cannot leave %s to users',
    async (name) => {
      const problem = await hub.admin.problem('POST', 'servers', {
        name: 'notes',
        ...stdio(fixture()),
        perUser: { env: [{ name }] },
      });
      expect(problem.detail).toContain('would let a user choose what runs');
    },
  );
});

it('connections outlast a restart but no change of address, and nothing starts until its user comes', async () => {
  const storage = await prepareStorage();
  const before = await startApiHub({ storage, variables: { NOTES_URL: server.url } });
  await before.admin.patch('settings', { 'oauth.privateNetworks': ['127.0.0.1'] });
  await before.admin.post('servers', {
    name: 'notes',
    connection: { type: 'auto', url: '${NOTES_URL}' },
    perUser: { oauth: true },
  });
  await connectUser(before.admin, 'notes', 'first');
  const { token } = await before.admin.post('keys', { name: 'own', owner: 'root', grant: { all: true } });
  await before.stop();

  const moved = await startApiHub({ storage, variables: { NOTES_URL: `${server.url}/moved` } });
  expect((await moved.admin.get('connections/notes')).state).toBe('not-connected');
  await moved.stop();

  const after = await startApiHub({ storage, variables: { NOTES_URL: server.url } });
  expect((await after.admin.get('servers/notes')).status.instances[0].isolatedCopies).toBe(0);
  expect(textOf((await after.callWith(token, 'notes-whoami')).json.result)).toBe('whoami: first');
  await after.stop();
  await storage.dispose();
});
