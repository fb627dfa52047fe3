import { once } from 'node:events';
import { request } from 'undici';
import { estimateTokens } from '../libs/dispatch/src/tokens/estimate-tokens.ts';
import { namesIn, startApiHub, stdio } from './support/api.ts';
import { isAlive } from './support/command.ts';
import { startEmbeddingService } from './support/embedding-service.ts';
import { bearer, call, fixture, offering, stopHubs, textOf } from './support/hub.ts';
import { recorded } from './support/supervision.ts';
import { EVERYTHING } from './support/everything.ts';
import { until } from './support/upstreams.ts';
import { openStream } from './support/wire.ts';

let hub;
let admin;
let service;

const run = async (name, args = {}, more = {}) =>
  textOf(await admin.post('catalog/call-tool', { name, arguments: args, ...more }));
const pidOf = async (server) => (await admin.get(`servers/${server}`)).status.instances[0].pid;

beforeAll(async () => {
  service = await startEmbeddingService();
  const systemConfig = { smartRouting: { enabled: false } };
  hub = await startApiHub({
    config: { systemConfig },
    variables: { TOOLWAY_EMBEDDINGS: '', HF_ENDPOINT: service.url },
  });
  ({ admin } = hub);
  await admin.put('servers/a?wait=ready', stdio(fixture()));
});
afterAll(async () => {
  await stopHubs();
  await service.close();
});

describe('a definition', () => {
  test('is ready when a wait for it ends, and the same again changes nothing', async () => {
    const form = stdio(fixture('--start-delay', '300'));
    const first = await admin.send('PUT', 'servers/twice?wait=ready', form);
    expect([first.status, first.json.status.state]).toEqual([201, 'ready']);
    expect(first.json.status.counts.tools).toBeGreaterThan(5);
    const again = await admin.send('PUT', 'servers/twice', form);
    expect([again.status, again.headers.etag]).toEqual([200, first.json.etag]);
    expect(await admin.items('audit?target=twice')).toHaveLength(1);
    expect(await pidOf('twice')).toBe(first.json.status.instances[0].pid);
  });

  test('is renamed without a restart, and is disabled and deleted with its process', async () => {
    const pid = await pidOf('twice');
    await admin.patch('servers/twice', { name: 'renamed' });
    expect(await run('renamed-pid')).toBe(String(pid));
    await admin.patch('servers/renamed', { enabled: false });
    await until(() => !isAlive(pid));
    expect((await admin.problem('POST', 'servers/renamed/start')).code).toBe('wrong_state');
    await admin.delete('servers/renamed');
    expect((await admin.problem('GET', 'servers/renamed')).code).toBe('not_found');
  });

  test('that fails is saved, and its wait says why', async () => {
    const problem = await admin.problem('PUT', 'servers/broken?wait=ready', stdio(fixture('--exit-at-start', '2')));
    expect(problem).toMatchObject({ status: 424, detail: expect.stringMatching(/saved, but it has failed.*code 2/) });
    expect((await admin.get('servers/broken')).status.instances[0].lastFailure.code).toBe('exited');
    const late = await admin.problem('PUT', 'servers/broken?wait=ready&timeoutMs=100', stdio(fixture('--hang')));
    expect(late.detail).toContain('within 100 ms');
    await admin.delete('servers/broken');
  });

  test('cannot be overwritten by an admin who read it before another changed it', async () => {
    const { etag } = await admin.get('servers/a');
    const answers = await Promise.all(
      ['one', 'two'].map((description) => admin.send('PATCH', 'servers/a', { description }, { 'if-match': etag })),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 412]);
    expect((await admin.problem('DELETE', 'servers/a', undefined, { 'if-match': etag })).code).toBe(
      'precondition_failed',
    );
    expect((await admin.problem('PUT', 'servers/a', stdio(fixture()), { 'if-none-match': '*' })).status).toBe(412);
  });

  test('is tested without being saved, and leaves no process', async () => {
    const { entry, pids, alive } = recorded('--noise');
    const good = await admin.post('servers/test', stdio(entry));
    expect(good).toMatchObject({ ok: true, serverInfo: { name: 'fixture' } });
    expect(namesIn(good.tools)).toContain('echo');
    expect([pids().length, alive()]).toEqual([1, []]);
    const bad = await admin.post('servers/test', stdio({ command: '/no/such/program', args: [] }));
    expect(bad).toMatchObject({ ok: false, failure: { code: 'command_not_found' } });
    expect(namesIn(await admin.items('servers'))).toEqual(['a']);
  });

  test('is read out of a pasted line with its secrets, and nothing is stored', async () => {
    const { revision } = await admin.get('status');
    const { items } = await admin.post('servers/parse', { text: 'TOKEN=secret never-run-mcp --flag' });
    expect(items).toMatchObject([{ name: 'never-run', connection: { env: { TOKEN: 'secret' }, args: ['--flag'] } }]);
    expect((await admin.get('status')).revision).toBe(revision);
    expect((await admin.problem('POST', 'servers/parse', { text: 'a | b' })).errors[0].field).toBe('text');
  });

  test('that is in use says by what, and is taken out of all of it by force', async () => {
    await admin.put('servers/used', { ...stdio(fixture()), enabled: false });
    await admin.post('groups', { name: 'g', members: [{ server: 'used' }, { server: 'a' }] });
    await admin.post('keys', { name: 'k', grant: { servers: ['used'], groups: ['g'] } });
    const problem = await admin.problem('DELETE', 'servers/used');
    expect(problem.detail).toContain('is used by the group "g", the key "k"');
    expect((await admin.problem('DELETE', 'groups/g')).usedBy).toEqual([{ kind: 'key', name: 'k' }]);
    await admin.delete('servers/used?force=true');
    expect((await admin.get('groups/g')).members).toMatchObject([{ server: 'a' }]);
    expect((await admin.items('audit?action=key.update'))[0].after.grant.serverIds).toEqual([]);
  });

  test("cannot take a group's name, nor a group a server's", async () => {
    expect((await admin.problem('PATCH', 'servers/a', { name: 'g' })).detail).toContain('a group called "g"');
    expect((await admin.problem('POST', 'groups', { name: 'a' })).detail).toContain('a server called "a"');
  });
});

describe('a running server', () => {
  test('is stopped, started and restarted, and each is audited and streamed', async () => {
    const events = await openStream(`${hub.url}/api/v1/events?serverLog=a&hubLog=true`, {
      headers: bearer(admin.token),
    });
    const first = await pidOf('a');
    expect((await admin.post('servers/a/stop?wait=stopped')).status.state).toBe('stopped');
    expect(isAlive(first)).toBe(false);
    expect((await admin.problem('POST', 'catalog/call-tool', { name: 'a-pid' })).code).toBe('call_failed');
    await events.find(({ name, status }) => name === 'a' && status.state === 'stopped');

    const second = (await admin.post('servers/a/start?wait=ready')).status.instances[0].pid;
    const third = (await admin.post('servers/a/restart?wait=ready')).status.instances[0].pid;
    expect(new Set([first, second, third]).size).toBe(3);
    await run('a-stderr', { text: 'a line of output' });
    await events.find(({ text }) => text === 'a line of output');
    await events.find(({ message }) => message === 'Server is ready');
    await events.find(({ calls }) => calls > 0);
    events.close();
    const actions = (await admin.items('audit?action=server&target=a&limit=3')).map(({ action }) => action);
    expect(actions).toEqual(['server.restart', 'server.start', 'server.stop']);
  });

  test("shows its log, its use of the machine, and its place in the hub's", async () => {
    expect(await admin.items('servers/a/logs?q=LINE OF')).toMatchObject([{ source: 'server', instance: '0' }]);
    await until(async () => (await admin.items('servers/a/instances'))[0].usage[0]?.residentBytes > 0);
    expect((await admin.items('logs?level=info&q=is ready'))[0].fields).toMatchObject({ server: 'a' });
    expect(await admin.get('status')).toMatchObject({ servers: { ready: 1, failed: 0 }, index: { state: 'off' } });
  });

  test('gains and loses instances, which calls choose by tags that can be renamed', async () => {
    const pid = await pidOf('a');
    const { status } = await admin.put('servers/a/instances/eu?wait=ready', {
      env: { REGION: 'eu' },
      tags: { region: 'eu' },
    });
    expect(status.instances).toMatchObject([
      { id: '0', pid },
      { id: 'eu', state: 'ready' },
    ]);
    await admin.patch('groups/g', { members: [{ server: 'a', tags: { region: 'eu' } }] });
    expect((await admin.problem('DELETE', 'tags/region')).usedBy).toEqual([{ kind: 'group', name: 'g' }]);
    await admin.patch('tags/region', { name: 'zone' });
    expect(await admin.items('tags')).toEqual([{ name: 'zone', values: ['eu'], servers: ['a'], groups: ['g'] }]);
    expect(namesIn(await admin.items('servers?tag=zone=eu'))).toEqual(['a']);
    expect(JSON.parse(await run('a-env', {}, { tags: { zone: 'eu' } })).REGION).toBe('eu');
    expect(JSON.parse(await run('a-env', {}, { endpoint: 'g' })).REGION).toBe('eu');
    await admin.delete('servers/a/instances/eu');
    expect((await admin.problem('DELETE', 'servers/a/instances/0')).code).toBe('wrong_state');
  });

  test('has a tool disabled and another described, and the disabled one cannot be called', async () => {
    await admin.patch('servers/a', { tools: { crash: { enabled: false }, pid: { description: 'Ours' } } });
    expect(await admin.items('servers/a/catalog?q=a-crash')).toMatchObject([{ ownName: 'crash', enabled: false }]);
    expect(await admin.items('catalog?q=ours')).toMatchObject([
      { name: 'a-pid', definition: { description: 'Gives the process id.' } },
    ]);
    expect((await admin.problem('POST', 'catalog/call-tool', { name: 'crash', server: 'a' })).code).toBe('not_found');
    expect(JSON.parse(await run('a-calls')).calls.crash).toBeUndefined();
    expect((await admin.patch('servers/a', { tools: { crash: null } })).tools).toEqual({
      pid: { enabled: true, description: 'Ours' },
    });
  });
});

describe('the catalog', () => {
  test("relays a call's arguments and result with every digit, and a server's error as a problem", async () => {
    const body = '{"name":"a-reply",\n"arguments":{"result":{"content":[],\n"n":12345678901234567890}}}';
    expect((await admin.send('POST', 'catalog/call-tool', body)).text).toContain('"n":12345678901234567890');
    const error = { code: -32602, message: 'No such city' };
    const problem = await admin.problem('POST', 'catalog/call-tool', { name: 'a-reply', arguments: { error } });
    expect(problem).toMatchObject({ code: 'call_failed', detail: expect.stringContaining('No such city') });
    expect((await admin.items('calls?limit=1'))[0]).toMatchObject({
      username: 'root',
      name: 'reply',
      outcome: 'error',
    });
  });

  test('gives the prompts and resources of a real server', async () => {
    await admin.put('servers/all?wait=ready', stdio({ command: process.execPath, args: [EVERYTHING] }));
    const prompt = await admin.post('catalog/get-prompt', { name: 'all-args-prompt', arguments: { city: 'Oslo' } });
    expect(prompt.messages[0].content.text).toContain('Oslo');
    const [{ name: uri }] = await admin.items('catalog?kind=resources&server=all');
    expect((await admin.post('catalog/read-resource', { uri })).contents[0].uri).toBe(uri);
    expect((await admin.problem('POST', 'catalog/read-resource', { uri: 'x:none', endpoint: 'a' })).code).toBe(
      'not_found',
    );
    await admin.delete('servers/all');
  });

  test('lists connected clients, and ends one', async () => {
    const { token } = await admin.post('keys', { name: 'desk', grant: { all: true } });
    const client = await hub.connect('/mcp/a', bearer(token));
    await client.callTool({ name: 'echo' });
    const [listed] = await admin.items('clients?key=desk');
    expect(listed).toMatchObject({ name: 'test 1', endpoint: 'a', calls: 1, transport: 'http' });
    await admin.delete(`clients/${listed.id}`);
    await expect(client.callTool({ name: 'echo' })).rejects.toThrow('session has ended');
  });

  test('has a snippet for each client, with which a client connects', async () => {
    const snippets = await admin.items(`endpoints/snippets?endpoint=${encodeURIComponent('$smart/g')}`);
    for (const { text } of snippets) expect(text).toMatch(RegExp(`"${hub.url}/mcp/%24smart/g".*Bearer <key>`, 's'));
    for (const { text, language } of snippets)
      expect(text).toMatch(language === 'json' ? '"type": ' : 'Streamable HTTP');
    const entryOf = (id) => JSON.parse(snippets.find(({ client }) => client === id).text).mcpServers.toolway;
    expect(entryOf('cherry-studio').headers).toMatchObject({ 'x-mcp-session-mode': 'stateless' });
    expect(entryOf('deepchat')).toMatchObject({ type: 'http', customHeaders: { Authorization: 'Bearer <key>' } });
    const { token } = await admin.post('keys', { name: 'snippet', grant: { groups: ['g'] } });
    const { text } = snippets.find(({ client }) => client === 'claude-code');
    const { url, headers } = JSON.parse(text.replace('<key>', token)).mcpServers.toolway;
    const client = await hub.connect(url.slice(hub.url.length), headers);
    expect(namesIn((await client.listTools()).tools)).toContain('search_tools');
  });
});

describe('a streamed call', () => {
  const PATH = 'catalog/call-tool/stream';
  const eventsOf = async (body) =>
    Array.from(
      (await admin.send('POST', PATH, body)).text.matchAll(/^event: (.*)\ndata: (.*)$/gm),
      ([, name, data]) => [name, JSON.parse(data)],
    );

  test('gives its progress and then its result', async () => {
    expect(await eventsOf({ name: 'a-sleep', arguments: { ms: 40 } })).toEqual([
      ...[0, 1, 2, 3].map((progress) => ['progress', { progress, total: 4 }]),
      ['result', { content: [{ type: 'text', text: 'slept 40' }] }],
    ]);
  });

  test('ends with a problem if it fails, and a wrong endpoint opens no stream', async () => {
    const failing = { name: 'a-reply', arguments: { error: { code: 1, message: 'no' } } };
    expect(await eventsOf(failing)).toMatchObject([['problem', { status: 424, code: 'call_failed' }]]);
    expect(await eventsOf({ name: 'none' })).toMatchObject([['problem', { code: 'not_found' }]]);
    expect((await admin.problem('POST', PATH, { name: 'a-echo', endpoint: 'none' })).code).toBe('unknown_endpoint');
  });

  test('is cancelled at its server when the request is closed', async () => {
    const cancellations = async () => JSON.parse(await run('a-calls')).cancellations;
    const before = await cancellations();
    const { body } = await request(`${hub.url}/api/v1/${PATH}`, {
      method: 'POST',
      headers: { ...bearer(admin.token), 'content-type': 'application/json' },
      body: JSON.stringify({ name: 'a-sleep', arguments: { ms: 50_000 } }),
    });
    await once(body, 'data');
    body.on('error', () => undefined).destroy();
    await until(async () => (await cancellations()) === before + 1);
  });
});

describe('tokens', () => {
  const members = [{ server: 'a', alias: 'a_much_longer_name_for_it', pinnedTools: ['echo'] }];
  const estimate = (mode) => admin.post('groups/estimate', { mode, members });
  const savings = async (step = 'hour') => (await admin.get(`statistics?step=${step}`)).smartRouting;
  let key;

  beforeAll(async () => {
    await admin.put('groups/costed', { members });
    key = bearer((await admin.post('keys', { name: 'costed', grant: { groups: ['costed'] } })).token);
  });

  test.each(['all', 'smart', 'browse'])('of a draft in the mode %s are those of the saved group', async (mode) => {
    const { revision } = await admin.get('status');
    const [draft, whole] = [await estimate(mode), await estimate('all')];
    expect((await admin.get('status')).revision).toBe(revision);
    const { toolCount } = await admin.patch('groups/costed', { mode });
    const { tools } = await (await hub.connect('/mcp/costed', key)).listTools();
    expect(draft).toMatchObject({ tools: toolCount, listedTools: tools.length, tokensIfAllListed: whole.tokens });
    expect(Math.abs(draft.tokens / estimateTokens(JSON.stringify(tools)) - 1)).toBeLessThan(0.03);
  });

  test('are not estimated for a server that is unknown, or listed twice', async () => {
    const faultOf = async (...servers) =>
      (await admin.problem('POST', 'groups/estimate', { members: servers.map((server) => ({ server })) })).errors[0];
    expect([await faultOf('none'), await faultOf('a', 'a')]).toMatchObject([
      { field: 'members.0.server' },
      { field: 'members' },
    ]);
  });

  test('saved are what lists left out, less what was looked up', async () => {
    const [before, { tokens, tokensIfAllListed }] = [await savings(), await estimate('smart')];
    const client = await hub.connect('/mcp/$smart/costed', key);
    await client.listTools();
    const answers = [
      await call(client, 'search_tools', { query: 'echo' }),
      await call(client, 'describe_tool', { toolName: 'echo' }),
    ];
    await call(client, 'call_tool', { toolName: 'echo', arguments: { text: 'a result is not counted' } });
    await admin.post('catalog/call-system-tool', { name: 'search_tools', arguments: { query: 'nor is the console' } });
    await (await hub.connect('/mcp/a', key)).listTools();

    const spent = estimateTokens(answers[0]) + estimateTokens(answers[1]);
    const expected = {
      lists: before.lists + 1,
      searches: before.searches + 1,
      tokensSaved: before.tokensSaved + tokensIfAllListed - tokens - spent,
    };
    expect([await savings(), await savings('minute')]).toEqual([expected, expected]);
    const earlier = await admin.get(`statistics?to=${new Date(Date.now() - 7_200_000).toISOString()}`);
    expect(earlier.smartRouting).toEqual({ lists: 0, searches: 0, tokensSaved: 0 });
  });
});

describe('the embedding provider', () => {
  const settings = () => ({ 'smartRouting.enabled': true, 'smartRouting.openaiApiBaseUrl': `${service.url}/v1` });
  const indexed = () => until(async () => (await admin.get('embeddings')).state === 'ready');

  test('is tested without being saved', async () => {
    expect(await admin.post('embeddings/test', settings())).toMatchObject({
      ok: true,
      provider: 'openai',
      dimensions: 4096,
    });
    service.answer = () => ({ status: 401 });
    expect(await admin.post('embeddings/test', settings())).toMatchObject({
      ok: false,
      reason: expect.stringContaining('401'),
    });
    service.answer = undefined;
    expect((await admin.problem('POST', 'embeddings/reindex')).detail).toBe('Embeddings are off.');
  });

  test('is set, and a search then shows both scores and what was searched', async () => {
    await admin.put(
      'servers/sky?wait=ready',
      stdio(offering({ name: 'outlook', description: 'The weather in a city' })),
    );
    await admin.patch('settings', settings());
    await until(async () => (await admin.get('catalog/search?q=umbrella')).mode === 'hybrid');
    const [hit] = await admin.items('catalog/search?q=umbrella');
    expect(hit).toMatchObject({
      name: 'sky-outlook',
      lexicalScore: 0,
      searchedFields: { description: 'The weather in a city' },
    });
    expect(hit.semanticScore).toBeGreaterThan(0.3);
    expect(service.embedded).toContain(hit.searchableText);
    expect((await admin.items('catalog/search?q=city'))[0].lexicalScore).toBeGreaterThan(0);
  });

  test('embeds every text again on a re-index', async () => {
    await indexed();
    service.embedded.length = 0;
    const { state, total } = await admin.post('embeddings/reindex');
    expect(state).toBe('indexing');
    await indexed();
    expect(service.embedded).toHaveLength(total);
  });
});

test('a name that fits no tool is pointed out on its server and its group', async () => {
  const form = { ...stdio(fixture()), tools: { crahs: { enabled: false } } };
  const server = await admin.put('servers/typos?wait=ready', form);
  expect(server.status.problems).toEqual([expect.stringContaining('Did you mean "crash"?')]);
  const group = await admin.put('groups/typos-too', { members: [{ server: 'typos', tools: ['ecoh'] }] });
  expect(group.problems).toEqual([expect.stringMatching(/^typos: .*"ecoh"/)]);

  expect((await admin.post('servers/test?server=typos', server)).ok).toBe(true);
  const preview = { kind: 'group', action: 'replace', ref: group.id, body: group };
  expect(await admin.post('access/preview', preview)).toEqual({ effects: [] });
});

test('the audit names a changed field whose value it masks, and calls are found by a new name', async () => {
  const put = (TOKEN) => admin.put('servers/masked?wait=ready', stdio(fixture(), { env: { TOKEN } }));
  await put('old');
  await put('new');
  expect(await admin.items('audit?target=masked&action=server.update')).toMatchObject([
    { changed: ['connection.env.TOKEN'] },
  ]);
  await admin.post('catalog/call-tool', { name: 'masked-echo' });
  await admin.patch('servers/masked', { name: 'renamed-later' });
  expect(await admin.items('calls?server=renamed-later')).toHaveLength(1);
  expect((await admin.get('statistics?server=renamed-later')).total.calls).toBe(1);
});

test.each([
  ['PUT', 'groups/empty', undefined, 'invalid_request'],
  ['PUT', 'groups/a%2F', {}, 'invalid_value'],
  ['PATCH', 'users/root', { password: null }, 'invalid_value'],
  ['GET', `groups/${'x'.repeat(17_000)}`, undefined, 'headers_too_large'],
])('%s %# is refused as a problem', async (method, path, body, code) => {
  expect((await admin.problem(method, path, body)).code).toBe(code);
});
