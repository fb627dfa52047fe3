import { readFile } from 'node:fs/promises';
import { Ajv } from 'ajv';
import { parse as parseJsonc } from 'jsonc-parser';
import { apiAt, inAnHour, PASSWORD, PASSWORD_HASH, startApiHub, stdio } from './support/api.ts';
import { bearer, call, fixture, namesOf, offering, stopHubs } from './support/hub.ts';
import { recorded } from './support/supervision.ts';

const idle = (more = {}) => ({ command: 'never-run', enabled: false, ...more });
const requestOf = (content, more) => ({
  text: typeof content === 'string' ? content : JSON.stringify(content),
  ...more,
});
const importInto = (hub, content, more = {}) => hub.admin.post('config/import', requestOf(content, more));
const actionsOf = ({ items }) => Object.fromEntries(items.map(({ kind, name, action }) => [`${kind} ${name}`, action]));
const exportOf = async (hub, query = '?secrets=true') => {
  const { $schema, ...content } = await hub.admin.get(`config/export${query}`);
  expect($schema).toBe(`${hub.url}/api/v1/config/schema`);
  return content;
};

afterAll(stopHubs);

describe('an import', () => {
  let hub;
  const preview = (content, more = {}) => hub.admin.post('config/import/preview', requestOf(content, more));
  const stored = async (name) => (await exportOf(hub)).mcpServers[name];

  beforeAll(async () => {
    hub = await startApiHub({
      config: { mcpServers: { own: idle() }, bearerKeys: [{ name: 'all', token: 'all-key', accessType: 'all' }] },
    });
  });

  test('is previewed with nothing stored or run, and then does what the preview said', async () => {
    await hub.admin.put('servers/old', { ...stdio(idle({ args: [] })), enabled: false, tags: { by: 'hand' } });
    await hub.admin.put('servers/same', { ...stdio(idle({ args: [] })), enabled: false });
    const runner = recorded();
    const mcpServers = {
      fresh: { ...runner.entry, env: { TOKEN: 'a-secret-value' } },
      old: idle({ args: ['--token', 'a-secret-value'] }),
      same: idle(),
      waiting: { ...fixture(), env: { A: '${NOT_SET}', B: '<YOUR_TOKEN>' } },
      typo: { comand: 'npx' },
    };
    const before = await hub.admin.get('status');
    const previewed = await preview({ mcpServers });
    expect(previewed.items).toMatchObject([
      { name: 'fresh', action: 'add', needs: [] },
      { name: 'old', action: 'change', changed: ['connection.args'], target: 'never-run --token ********' },
      { name: 'same', action: 'same' },
      { name: 'waiting', action: 'add', needs: ['NOT_SET', 'input:waiting.env.B'] },
      { name: 'typo', action: 'skip', reason: expect.stringContaining('needs a "command" or a "url"') },
    ]);
    expect(JSON.stringify(previewed)).not.toContain('a-secret-value');
    expect([(await hub.admin.get('status')).revision, runner.pids()]).toEqual([before.revision, []]);

    expect(await importInto(hub, { mcpServers })).toEqual(previewed);
    await hub.ready('fresh');
    expect(await call(await hub.connect('/mcp', bearer('all-key')), 'fresh-echo', { text: 'hi' })).toBe('hi');
    expect((await hub.admin.get('servers/waiting')).status.state).toBe('needs-value');
    expect((await stored('old')).tags).toEqual({ by: 'hand' });
    expect(await hub.admin.items('audit?action=server.create&target=fresh')).toMatchObject([{ actorName: 'root' }]);
  });

  test('takes values, and keeps them for the same program alone', async () => {
    const file = (command) => ({
      inputs: [{ type: 'promptString', id: 'token', password: true }],
      servers: { asked: { command, env: { TOKEN: 'x-${input:token}' } } },
    });
    await importInto(hub, file('never-run'), { disabled: true, values: { 'input:token': 'given' } });
    expect(await stored('asked')).toEqual({ command: 'never-run', env: { TOKEN: 'x-given' }, enabled: false });
    expect((await preview(file('never-run'))).items).toMatchObject([{ action: 'same', needs: [] }]);
    expect((await preview(file('another'))).items).toMatchObject([
      { action: 'skip', reason: expect.stringContaining('its stored env.TOKEN would be lost') },
    ]);
  });

  test("keeps an OAuth client's secret for the same client and issuer alone", async () => {
    const file = (more) => ({
      mcpServers: {
        signed: { url: 'http://127.0.0.1:9/mcp', oauth: { clientId: 'hub', clientSecret: '<secret>', ...more } },
      },
    });
    const values = { 'input:signed.oauth.clientSecret': 'given-secret' };
    expect((await preview(file({}))).items).toMatchObject([{ needs: Object.keys(values) }]);
    expect(JSON.stringify(await importInto(hub, file({}), { disabled: true, values }))).not.toContain('given-secret');
    expect((await stored('signed')).oauth).toEqual({ clientId: 'hub', clientSecret: 'given-secret' });
    expect((await preview(file({}))).items).toMatchObject([{ action: 'same', needs: [] }]);
    expect((await preview(file({ tokenEndpoint: 'http://127.0.0.1:9/other' }))).items).toMatchObject([
      { action: 'skip', reason: expect.stringContaining('its stored oauth.clientSecret would be lost') },
    ]);
  });

  test('opens no new way into a hub that has servers, and shows no secret of one', async () => {
    const sso = { enabled: true, issuer: 'http://127.0.0.1:9', clientSecret: 'sso-secret' };
    const systemConfig = { sso, oauthServer: { enabled: true }, oauth: { privateNetworks: ['10.0.0.0/8'] } };
    const previewed = await preview({ systemConfig });
    expect(JSON.stringify(previewed)).not.toContain('sso-secret');
    expect(actionsOf(previewed)).toEqual({
      'setting sso.enabled': 'skip',
      'setting sso.issuer': 'change',
      'setting sso.clientSecret': 'change',
      'setting oauthServer.enabled': 'skip',
      'setting oauth.privateNetworks': 'skip',
    });

    await hub.admin.patch('settings', { 'sso.enabled': true, 'oauthServer.enabled': true });
    const oauthServer = { accessTokenLifetime: 60, refreshTokenLifetime: 1e8 };
    expect(
      actionsOf(await preview({ systemConfig: { sso: { issuer: sso.issuer, name: 'Ours' }, oauthServer } })),
    ).toEqual({
      'setting sso.issuer': 'skip',
      'setting sso.name': 'change',
      'setting oauthServer.accessTokenLifetimeMs': 'change',
      'setting oauthServer.refreshTokenLifetimeMs': 'skip',
    });
  });

  test('offers the address behind mcp-remote, and takes it when asked', async () => {
    const args = ['-y', 'mcp-remote', 'http://127.0.0.1:9/mcp', '--header', 'Authorization:${AUTH}'];
    const file = { mcpServers: { far: { command: 'npx', args, env: { AUTH: 'Bearer abc' } } } };
    expect((await preview(file)).items).toMatchObject([{ direct: 'http://127.0.0.1:9/mcp' }]);
    await importInto(hub, file, { direct: true, disabled: true });
    expect(await stored('far')).toMatchObject({
      url: 'http://127.0.0.1:9/mcp',
      headers: { Authorization: 'Bearer abc' },
    });
  });

  test('says so when a wrapper has to stay', async () => {
    const far = {
      command: 'npx',
      args: ['mcp-remote', 'http://127.0.0.1:9/mcp'],
      env: { NODE_EXTRA_CA_CERTS: '/ca.pem' },
    };
    const { notes } = await preview({ mcpServers: { far, near: idle() } }, { direct: true });
    expect(notes).toEqual([expect.stringContaining('"far" still goes through mcp-remote')]);
  });

  test('keeps an allow-list and a deny-list', async () => {
    const entry = { ...offering('read', 'write', 'drop'), includeTools: ['read', 'drop'], excludeTools: ['drop'] };
    await importInto(hub, { mcpServers: { db: entry } });
    await hub.ready('db');
    const client = await hub.connect('/mcp/db', bearer('all-key'));
    expect(await namesOf(client)).toEqual(['read']);
    await expect(client.callTool({ name: 'write' })).rejects.toThrow();
    expect((await hub.admin.get('servers/db')).status.problems).toEqual([]);
  });

  test('narrows the tools of a server that the hub has, and never widens them', async () => {
    const isOn = async () =>
      Object.entries((await stored('lists')).tools).flatMap(([name, { enabled }]) => (enabled ? name : []));
    await importInto(hub, { mcpServers: { lists: idle({ includeTools: ['read', 'drop'] }) } });
    await importInto(hub, { mcpServers: { lists: idle({ includeTools: ['read'] }) } });
    expect(await isOn()).toEqual(['read']);
    await importInto(hub, { mcpServers: { lists: idle({ tools: { '*': true, drop: true, other: true } }) } });
    expect(await isOn()).toEqual(['read']);
  });

  test('leaves a hub in use as it is for its clients, whatever a Lite file implies', async () => {
    const { items } = await preview({ version: '1.1.0', servers: { own: { template: { command: 'never-run' } } } });
    expect(items.filter(({ kind }) => kind === 'setting').map(({ action }) => action)).toEqual([
      'skip',
      'skip',
      'skip',
    ]);
  });

  test('does not bring back a key that it brought and that was then revoked or rotated', async () => {
    const file = { bearerKeys: ['gone', 'turned'].map((name) => ({ name, token: `${name}-key`, accessType: 'all' })) };
    await importInto(hub, file);
    await hub.admin.delete('keys/gone');
    await hub.admin.post('keys/turned/rotate', { overlapMs: 0 });
    expect(actionsOf(await importInto(hub, file))).toEqual({ 'key gone': 'skip', 'key turned': 'skip' });
  });

  test.each([
    { mcpServers: { a: { command: 'npx', isActive: false, registryUrl: 'a\0secret-word' } } },
    { mcpServers: { a: { url: 'http://127.0.0.1:9', headers: { 'Authorization: secret-word': '' } } } },
    { systemConfig: { smartRouting: { azureOpenaiApiVersion: '${TOOLWAY_EMBEDDINGS}' } } },
  ])('refuses what is in %j, and quotes no secret', async (file) => {
    const result = await preview(file);
    expect([result.problems.length, result.items.filter(({ action }) => action !== 'skip')]).toEqual([1, []]);
    expect(JSON.stringify(result)).not.toContain('secret-word');
  });

  test('previews texts that repeat a pattern without end', async () => {
    const entry = idle({ args: ['-a='.repeat(50_000)], env: { A: '${A:-'.repeat(200_000) } });
    expect(actionsOf(await preview({ mcpServers: { long: entry } }))).toEqual({ 'server long': 'add' });
  });

  test('takes only some servers, or leaves what the hub has', async () => {
    const file = { mcpServers: { own: idle({ description: 'new' }), one: idle() }, users: [{ username: 'eve' }] };
    expect(actionsOf(await preview(file, { only: ['one'] }))).toEqual({ 'server one': 'add' });
    expect(actionsOf(await preview(file, { keepExisting: true }))).toEqual({
      'server own': 'skip',
      'server one': 'add',
      'user eve': 'add',
    });
    const { detail } = await hub.admin.problem('POST', 'config/import', requestOf(file, { only: ['two'] }));
    expect(detail).toContain('no server "two"');
    const typo = requestOf({ mcpServers: { two: { comand: 'x' } } }, { only: ['two'] });
    expect((await hub.admin.problem('POST', 'config/import', typo)).detail).toMatch(
      /line 1, column 16: .*needs a "command"/,
    );
  });

  test('does not open the servers that the hub has, reset a password or revive a key', async () => {
    await hub.admin.delete('keys/all');
    const result = await importInto(hub, {
      users: [
        {
          username: 'root',
          isAdmin: true,
          password: PASSWORD_HASH.replace(/.$/, (last) => (last === 'e' ? 'u' : 'e')),
        },
      ],
      bearerKeys: [{ name: 'again', token: 'all-key', accessType: 'all' }],
      systemConfig: { routing: { enableBearerAuth: false, skipAuth: true } },
    });
    expect(actionsOf(result)).toEqual({
      'user root': 'same',
      'key again': 'skip',
      'setting routing.enableBearerAuth': 'skip',
    });
    expect(result.notes.join()).toContain('skipAuth is not obeyed');
    expect([
      (await hub.callWith('all-key', 'x')).status,
      (await hub.admin.get('settings'))['routing.enableBearerAuth'],
    ]).toEqual([401, true]);
  });

  test('changes nothing if it would leave no admin, or cannot be read', async () => {
    const { revision } = await hub.admin.get('status');
    const problemOf = (content) => hub.admin.problem('POST', 'config/import', requestOf(content, {}));
    expect((await problemOf({ mcpServers: { x: idle() }, users: [{ username: 'root', isAdmin: false }] })).code).toBe(
      'last_admin',
    );
    expect((await problemOf('{\n  "mcpServers": { "a": ')).detail).toMatch(/line 2, column \d+/);
    expect((await problemOf('')).detail).toContain('empty');
    expect((await hub.admin.get('status')).revision).toBe(revision);
  });

  test('reads the snippet that the hub writes for each client', async () => {
    const snippets = await hub.admin.items('endpoints/snippets');
    expect(snippets.length).toBeGreaterThan(10);
    for (const { client, text } of snippets) {
      const { items, problems } = await preview(text, { direct: true, only: ['toolway'] });
      expect({ client, problems, target: items[0].target }).toEqual({ client, problems: [], target: `${hub.url}/mcp` });
    }
  });
});

test('an imported server outlasts its entry in the config file, but one that only an export restated does not', async () => {
  const hub = await startApiHub({ config: { mcpServers: { both: idle(), filed: idle() } } });
  const { notes } = await importInto(hub, { mcpServers: { both: idle({ env: { MINE: 'kept' } }) } });
  expect(notes).toEqual([expect.stringContaining('config file has "both" too')]);
  await importInto(hub, await exportOf(hub));

  const users = [{ username: 'root', isAdmin: true, password: PASSWORD_HASH }];
  await hub.apply({ users, mcpServers: { both: idle({ args: ['edited'] }), filed: idle() } });
  await hub.apply({ users, mcpServers: {} });
  expect((await exportOf(hub)).mcpServers).toEqual({
    both: expect.objectContaining({ args: ['edited'], env: { MINE: 'kept' } }),
  });
});

describe('an export', () => {
  const SECRETS =
    /env-secret|arg-secret|header-secret|query-secret|instance-secret|provider-secret|oauth-secret|sso-secret|\$2b\$|tokenHash/;
  let source;
  let key;

  /** All that the API shows of the configuration, but for what belongs to one hub. */
  async function stateOf({ admin }) {
    const lists = await Promise.all(['servers', 'groups', 'users', 'teams', 'keys'].map((path) => admin.items(path)));
    const own = new Set(['etag', 'inFile', 'status', 'lastSignInAt', 'lastUsedAt']);
    const shown = [
      ...lists.map((items, at) => items.map((one) => (at === 1 ? one : { ...one, id: 0 }))),
      await admin.get('settings'),
    ];
    return JSON.parse(JSON.stringify(shown, (field, value) => (own.has(field) ? undefined : value)));
  }

  beforeAll(async () => {
    source = await startApiHub({ config: { mcpServers: { fs: idle({ tools: { 'fs-write': false } }) } } });
    const { admin } = source;
    await admin.put('servers/文件 服务', {
      enabled: false,
      description: 'Two\nlines',
      tags: { team: 'a' },
      connection: {
        type: 'stdio',
        command: 'C:\\Tools\\run.exe',
        args: ['', '--token', 'arg-secret', '<input>'],
        env: { TOKEN: 'env-secret', REF: '${HOME}', EMPTY: '' },
        cwd: 'C:\\Work',
        inheritEnv: ['LANG'],
        literal: true,
        sampling: false,
        maxConcurrency: 2,
      },
      instances: [
        { id: 'a', env: { TOKEN: 'instance-secret' }, tags: { stage: 'prod' } },
        { id: 'b', enabled: false },
      ],
      instanceSelectionStrategy: 'round-robin',
      isolation: 'session',
      limits: { callsPerDay: 5 },
      options: { timeout: 1234, resetTimeoutOnProgress: false },
      prompts: { hello: { description: 'Mine.' } },
      resources: { 'file:///a': { enabled: false } },
      pinnedTools: ['read'],
    });
    await admin.put('servers/web', {
      enabled: false,
      startOnDemand: true,
      connection: {
        type: 'sse',
        url: 'http://127.0.0.1:9/sse?key=query-secret&other=query-secret',
        headers: { Authorization: 'Bearer header-secret' },
        managedProcess: { command: 'never run', readyPatterns: ['up'] },
      },
      tools: { 'web-search': { enabled: false }, '*': { enabled: false }, fetch: {} },
    });
    const remote = (oauth) => ({ type: 'auto', url: 'http://127.0.0.1:9/mcp', oauth });
    await admin.put('servers/machine', {
      enabled: false,
      connection: remote({ grant: 'client_credentials', clientId: 'hub', privateKey: 'oauth-secret\n', scopes: ['a'] }),
    });
    await admin.put('servers/personal', {
      enabled: false,
      connection: remote({ clientId: 'hub', clientSecret: 'oauth-secret', redirectUri: 'http://localhost:1/back' }),
      perUser: { oauth: true, headers: [{ name: 'X-Key', prefix: 'Key ', required: false }, { name: 'X-Team' }] },
    });
    await admin.put('servers/plain', { enabled: false, connection: remote({}) });
    await admin.put('servers/shop', {
      enabled: false,
      review: 'hold',
      connection: {
        type: 'openapi',
        url: 'http://127.0.0.1:9/v1',
        openapi: {
          url: 'http://127.0.0.1:9/openapi.json?key=query-secret',
          operations: ['tag:orders'],
          exceptOperations: ['DELETE *'],
          externalRefs: true,
          security: { type: 'query', name: 'key', value: 'header-secret' },
        },
      },
      tools: { find: { readOnly: true }, '*': { readOnly: false } },
    });
    const schema = { openapi: '3.1.0', servers: [{ url: 'http://127.0.0.1:9' }], paths: {}, 'x-empty': [null, ''] };
    await admin.put('servers/inline', {
      enabled: false,
      connection: { type: 'openapi', openapi: { schema, security: { type: 'basic', value: 'ann:header-secret' } } },
    });
    await admin.put('servers/house', {
      enabled: false,
      connection: {
        type: 'library',
        prompts: [
          {
            name: 'house-rules',
            title: 'Rules',
            template: '{{a}} ${HOME}',
            arguments: [{ name: 'a', required: true }],
          },
          { name: 'blank', template: '' },
        ],
        resources: [{ uri: 'docs://guide', mimeType: 'text/markdown', content: '# 风格\n' }],
      },
      prompts: { 'house-rules': { enabled: false, description: 'Mine.' } },
    });
    await admin.put('servers/bare', { enabled: false, connection: { type: 'library' } });
    await admin.put('groups/dev', {
      mode: 'smart',
      members: [
        { server: 'fs' },
        { server: 'web', alias: 'w', tools: [], tags: { a: 'b' } },
        { server: 'shop', tools: ['get_*', 'find'], exceptTools: ['*_all'], readOnly: true },
      ],
      rules: [{ serverTags: { team: 'a' }, tools: ['read_*'], prompts: [] }, { readOnly: true }],
    });
    await admin.put('users/ann', {
      role: 'operator',
      email: 'ann@example.com',
      password: PASSWORD,
      grant: { groups: ['dev'] },
      limits: { callsPerMinute: 9 },
    });
    await admin.put('users/off', { enabled: false });
    await admin.put('users/linked', { identity: { issuer: 'http://127.0.0.1:9', subject: '007' } });
    await admin.put('teams/staff', { providerGroups: ['/staff'] });
    await admin.put('teams/ops', { description: 'On call', members: ['ann'], grant: { servers: ['web'] } });
    await admin.post('keys', { name: 'nothing', owner: 'ann', grant: {}, enabled: false });
    key = (await admin.post('keys', { name: 'ci', grant: { servers: ['fs'] }, expiresAt: inAnHour() })).token;
    await admin.post('keys/ci/rotate', { overlapMs: 3_600_000 });
    await admin.patch('settings', {
      nameSeparator: '__',
      'routing.enableBearerAuth': false,
      'routing.anonymousGrant': { all: false, groups: ['dev'] },
      'smartRouting.openaiApiKey': 'provider-secret',
      'smartRouting.openaiApiBaseUrl': 'http://127.0.0.1:9/v1',
      'registry.url': 'http://127.0.0.1:9',
      'registry.token': 'provider-secret',
      'sso.enabled': true,
      'sso.issuer': 'http://127.0.0.1:9',
      'sso.clientId': 'hub',
      'sso.clientSecret': 'sso-secret',
      'sso.adminGroups': ['platform'],
      'oauthServer.enabled': true,
      'oauthServer.dynamicRegistration': false,
      'tokenIssuer.audiences': ['hub'],
      'oauth.privateNetworks': ['10.0.0.0/8'],
    });
  });

  test('with secrets gives another hub the same state, whether it is imported or run from', async () => {
    const exported = await exportOf(source);
    const imported = await startApiHub();
    expect(await importInto(imported, exported)).toMatchObject({ problems: [], notes: [] });
    const run = await startApiHub();
    expect(await run.apply(exported)).toMatchObject({ applied: true, problems: [], notes: [] });
    for (const hub of [imported, run]) {
      expect(await stateOf(hub)).toEqual(await stateOf(source));
      expect(await exportOf(hub)).toEqual(exported);
      expect((await hub.callWith(key, 'x')).status).toBe(200);
      expect((await (await hub.signIn('ann')).get('auth/me')).role).toBe('operator');
    }
  });

  test('without them holds none, changes nothing at home, and elsewhere says what is needed', async () => {
    const exported = await exportOf(source, '');
    expect(JSON.stringify(exported)).not.toMatch(SECRETS);
    const home = await importInto(source, exported);
    expect(home.items.filter(({ action }) => action !== 'same')).toMatchObject([
      { kind: 'key', name: 'ci', action: 'skip' },
      { kind: 'key', name: 'nothing', action: 'skip' },
    ]);

    const { items, problems } = await importInto(await startApiHub(), exported);
    expect(problems).toEqual([]);
    expect(items.find(({ name }) => name === 'web').needs).toEqual([
      'input:web.url.1',
      'input:web.url.2',
      'input:web.headers.Authorization',
    ]);
    expect(items.find(({ name }) => name === 'personal').needs).toEqual(['input:personal.oauth.clientSecret']);
    expect(exported.users.find(({ username }) => username === 'linked')).toEqual({
      username: 'linked',
      identity: { issuer: 'http://127.0.0.1:9', subject: '007' },
      grant: {},
    });
  });

  test('takes back what was changed since, and is audited', async () => {
    const [exported, before] = [await exportOf(source, ''), await exportOf(source)];
    await source.admin.patch('servers/web', { tags: { added: 'later' }, options: { timeout: 5 } });
    await source.admin.patch('users/ann', { grant: { servers: ['fs'] } });
    await source.admin.patch('settings', { 'calls.timeoutMs': 5 });
    await importInto(source, exported);
    expect(await exportOf(source)).toEqual(before);
    expect((await source.admin.items('audit?action=config.export'))[0]).toMatchObject({
      actorName: 'root',
      after: { secrets: true },
    });
  });

  test('loses no secret when it is saved over the config file, and no identity when it is imported', async () => {
    const bearerKeys = [{ name: 'filed', token: 'filed-key', accessType: 'all' }];
    const systemConfig = { smartRouting: { openaiApiKey: 'provider-secret' } };
    const hub = await startApiHub({
      config: { mcpServers: { a: idle({ env: { T: 'env-secret' } }) }, bearerKeys, systemConfig },
    });
    await hub.admin.put('servers/b', { ...stdio(idle({ args: [] }), { env: { T: 'env-secret' } }), enabled: false });
    const before = await exportOf(hub);
    expect(await hub.apply(await exportOf(hub, ''))).toMatchObject({ applied: true, problems: [] });
    expect(await exportOf(hub)).toEqual(before);

    const identity = { issuer: 'http://127.0.0.1:9', subject: 'linked-later' };
    await hub.admin.patch('users/root', { identity });
    await importInto(hub, before);
    expect((await hub.admin.get('users/root')).identity).toEqual(identity);

    await hub.admin.put('groups/dev', { description: 'Its own' });
    expect(actionsOf(await importInto(hub, await exportOf(source, '')))['group dev']).toBe('change');
  });

  describe('and the JSON Schema', () => {
    let schema;
    const faultsIn = (file) => {
      const validate = new Ajv({ strict: false, validateFormats: false }).compile(schema);
      return validate(file) ? [] : validate.errors.map(({ instancePath }) => instancePath);
    };
    const docs = (name) => readFile(new URL(`../docs/${name}`, import.meta.url), 'utf8');
    beforeAll(async () => (schema = await apiAt(source.url).get('config/schema')));

    test('is the one in the docs', async () => {
      expect(JSON.parse(await docs('mcp_settings.schema.json'))).toEqual(schema);
    });

    test('accepts exports and the examples', async () => {
      const examples = [
        /```jsonc\n(.*?)```/s.exec(await docs('configuration.md'))[1],
        await docs('../mcp_settings.example.json'),
      ];
      const files = [await exportOf(source), await exportOf(source, ''), ...examples.map((text) => parseJsonc(text))];
      expect(files.flatMap(faultsIn)).toEqual([]);
    });

    test.each([
      [{ mcpServers: { a: { args: [] } } }, '/mcpServers/a'],
      [{ mcpServers: { a: { command: 'x', agrs: [] } } }, '/mcpServers/a'],
      [{ mcpServers: { a: { command: 'x', options: { timeout: '5s' } } } }, '/mcpServers/a/options/timeout'],
      [{ systemConfig: { routing: { globalMode: 'clever' } } }, '/systemConfig/routing/globalMode'],
    ])('faults %j', (file, path) => expect(faultsIn(file)).toContain(path));
  });
});
