import { randomUUID } from 'node:crypto';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KeysService, TeamsService, UsersService } from '@toolway/auth';
import { AuditEntryEntity, ChangesService } from '@toolway/changes';
import { ConfigFilesService, ConfigWatcher, readConfigFile } from '@toolway/config-files';
import { Database } from '@toolway/database';
import { Environment } from '@toolway/environment';
import { GroupsService } from '@toolway/groups';
import { connectionSchema, ServersService } from '@toolway/servers';
import { DEFAULT_SETTINGS, SettingsService } from '@toolway/settings';
import bcrypt from 'bcrypt';
import { prepareBareStorage, prepareStorage, type Storage } from './support/database.ts';
import { bearer, call, fixture, namesOf, offering, startHub, stopHubs, type TestHub } from './support/hub.ts';
import { signInBySso } from './support/identity/flows.ts';
import { startProvider } from './support/identity/provider.ts';
import { freePort } from './support/loopback.ts';
import { describeOnEmbedded, describeOnServer, refusalOf } from './support/open-databases.ts';
import { watch } from './support/supervision.ts';
import { STATELESS } from './support/wire.ts';

const hashOf = (password: string) => bcrypt.hashSync(password, 4);
/** With an admin in the file, a start makes no password, which is slow by design. */
const ADMIN = { username: 'root', password: hashOf('root'), isAdmin: true };
const idle = (more = {}) => ({ command: 'never-run', enabled: false, ...more });
const keyTo = (token: string, more = {}) => ({ name: token, token, accessType: 'all', ...more });

const managerOf = (hub: TestHub) => hub.app.get(Database).dataSource.manager;
const all = (hub: TestHub, service) => hub.app.get(service).list(managerOf(hub));
const one = async (hub: TestHub, service, name: string) =>
  (await all(hub, service)).find((stored) => (stored.name ?? stored.username) === name);
const serverNames = (hub: TestHub) => hub.app.get(ServersService).current.map(({ name }) => name);
const settingsOf = (hub: TestHub) => hub.app.get(SettingsService).current;

/** A change that does not come from the file. */
const write = (hub: TestHub, work) => hub.app.get(ChangesService).write({ kind: 'system', name: 'admin' }, work);
async function edit(hub: TestHub, service, name: string, patch: object) {
  const stored = (await one(hub, service, name)) ?? { id: randomUUID(), name };
  await write(hub, (change) => hub.app.get(service).save(change, [{ ...stored, ...patch }]));
}
async function remove(hub: TestHub, service, name: string) {
  const { id } = await one(hub, service, name);
  await write(hub, (change) => hub.app.get(service).remove(change, [id]));
}

async function applyText(hub: TestHub, text: string, { name = 'mcp_settings.json', named = true } = {}) {
  const path = join(hub.storage.dataDir, name);
  await writeFile(path, text);
  return hub.app.get(ConfigFilesService).apply(await readConfigFile({ path, named }, hub.app.get(Environment)));
}

async function statusFor(hub: TestHub, token?: string) {
  const response = await fetch(`${hub.url}/mcp`, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...STATELESS,
      ...(token && bearer(token)),
    },
    body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
  });
  await response.text();
  return response.status;
}

const storages: Storage[] = [];
async function kept(preparing = prepareStorage()) {
  storages.push(await preparing);
  return storages.at(-1);
}
async function stopAll() {
  await stopHubs();
  for (const storage of storages.splice(0)) await storage.dispose();
}

describe('a file at start', () => {
  let hub: TestHub;
  const listed = async (path: string, token = 'everything') => namesOf(await hub.connect(path, bearer(token)));
  const FILES = ['files__read', 'files__stat'];

  beforeAll(async () => {
    hub = await startHub({
      variables: { GREETING: 'hello', CI_KEY: 'from-a-variable', UNRELATED: 'private' },
      config: {
        mcpServers: {
          files: {
            ...offering('read', 'stat', 'write', 'delete', 'move'),
            visibility: 'public',
            tools: { files__write: { enabled: false }, delete: { enabled: false }, read: { description: 'Mine.' } },
            disabledTools: ['move'],
          },
          mail: { ...offering('send'), owner: 'ann' },
          off: { ...offering('run'), enabled: false },
          probe: {
            ...fixture(),
            env: { A: '${GREETING}!', B: '${UNSET:-else}', C: '${env:GREETING}', D: '$GREETING', E: 'pa$GREETING' },
          },
          waiting: { ...fixture(), env: { TOKEN: '${UNSET}' } },
          broken: { args: ['no command'] },
        },
        groups: [
          { id: 'g-1', name: 'dev', servers: ['mail', { name: 'files', alias: 'f', tools: ['read', 'write'] }] },
        ],
        users: [ADMIN, { username: 'ann', password: '$2b$10$short' }, { username: 'bob' }],
        bearerKeys: [
          keyTo('everything'),
          keyTo('${CI_KEY}', { accessType: 'servers', allowedServers: ['files'], allowedGroups: ['dev'] }),
          keyTo('by-group', { accessType: 'groups', allowedGroups: ['g-1'] }),
          keyTo('custom', { accessType: 'custom', allowedGroups: ['dev'], allowedServers: ['files'] }),
          keyTo('nothing', { accessType: 'groups', allowedGroups: ['missing'] }),
          keyTo('off', { enabled: false }),
          keyTo('anns', { kind: 'user', owner: 'ann' }),
          keyTo('bobs', { kind: 'user', owner: 'bob' }),
          keyTo('nobodys', { kind: 'user', owner: 'nobody' }),
        ],
        systemConfig: {
          nameSeparator: '__',
          routing: { enableBearerAuth: false, anonymousGrant: { servers: ['mail'] } },
          install: { npmRegistry: 'http://127.0.0.1:9/npm', pythonIndexUrl: 'http://127.0.0.1:9/pypi' },
        },
      },
    });
    await hub.ready('files', 'mail', 'probe');
  });
  afterAll(stopAll);

  test('offers its tools under its separator, with its overrides', async () => {
    const { tools } = await (await hub.connect('/mcp', bearer('everything'))).listTools();
    expect(tools.map(({ name }) => name).filter((name) => !name.startsWith('probe__'))).toEqual([
      ...FILES,
      'mail__send',
    ]);
    expect(tools[0].description).toBe('Mine.');
  });

  test('serves a group by name and by id, where a selection does not undo an override', async () => {
    expect((await listed('/mcp/dev')).sort()).toEqual(['f__read', 'mail__send']);
    expect((await listed('/mcp/g-1')).sort()).toEqual(['f__read', 'mail__send']);
  });

  test.each([
    ['from-a-variable', FILES],
    ['by-group', ['files__read', 'mail__send']],
    ['custom', [...FILES, 'mail__send']],
    ['nothing', []],
    ['anns', [...FILES, 'mail__send']],
    ['bobs', FILES],
  ])('gives the key %s its reach', async (token, names) => {
    expect(await listed('/mcp', token)).toEqual(names);
  });

  test('gives anonymous clients their grant, and none to a key that is off or has no owner', async () => {
    expect(await namesOf(await hub.connect('/mcp', {}))).toEqual(['mail__send']);
    expect([await statusFor(hub, 'off'), await statusFor(hub, 'nobodys')]).toEqual([401, 401]);
  });

  test('gives a child its variables and the mirrors, and stores variables as written', async () => {
    const env = JSON.parse(await call(await hub.connect('/mcp', bearer('everything')), 'probe__env'));
    expect(env).toMatchObject({ A: 'hello!', B: 'else', C: 'hello', D: 'hello', E: 'pa$GREETING' });
    expect(env.npm_config_registry).toBe('http://127.0.0.1:9/npm');
    expect(env.UV_DEFAULT_INDEX).toBe('http://127.0.0.1:9/pypi');
    expect(env).not.toHaveProperty('UNRELATED');
    expect((await one(hub, ServersService, 'probe')).connection.env.A).toBe('${GREETING}!');
  });

  test('leaves a server waiting whose variable is not set', async () => {
    const { lastFailure } = await watch(hub, 'waiting').becomes('needs-value');
    expect(lastFailure.reason).toContain('UNSET is not set');
  });

  test('keeps a usable password hash, and so makes no first credentials', async () => {
    expect(await one(hub, UsersService, 'root')).toMatchObject({ role: 'admin', passwordHash: ADMIN.password });
    expect(await one(hub, UsersService, 'ann')).toMatchObject({ role: 'member', passwordHash: null });
    expect(hub.credentials).toBeUndefined();
  });

  test('says what it skipped', () => {
    expect(hub.config.problems).toEqual([
      expect.stringMatching(/^Line 1, column \d+: mcpServers.broken needs a "command" or a "url"/),
      expect.stringContaining('its owner "nobody" is not a user'),
    ]);
    expect(hub.config.notes).toEqual([
      expect.stringContaining('The password of "ann" is not a bcrypt hash'),
      expect.stringContaining('bearerKeys[1].allowedGroups is not acted on'),
      expect.stringContaining('lists the group "missing", which does not exist'),
    ]);
  });

  test('is one audited change', async () => {
    const entries = await managerOf(hub).find(AuditEntryEntity);
    const stamps = new Set(
      entries.map(({ revision, actorKind, actorName }) => `${revision} ${actorKind} ${actorName}`),
    );
    expect([...stamps]).toEqual([`1 file ${hub.config.path}`]);
  });
});

describe('a restart', () => {
  afterEach(stopAll);

  test('applies what changed in the file, and keeps other edits', async () => {
    const storage = await kept();
    const config = {
      mcpServers: { a: idle({ env: { FILE: '1', BOTH: '1', GONE: '1' } }), dropped: idle(), deleted: idle() },
      users: [{ username: 'admin', password: '$2b$10$short', isAdmin: true }],
      bearerKeys: [keyTo('revoked')],
      systemConfig: { nameSeparator: '__', maxNameLength: 40, calls: { timeoutMs: 1000 } },
    };
    const first = await startHub({ storage, config });
    expect(first.credentials).toMatchObject({ username: 'admin', password: expect.any(String) });
    const { id, connection } = await one(first, ServersService, 'a');
    const env = { ...connection.env, BOTH: 'hub', HUB: 'hub' };
    await edit(first, ServersService, 'a', { name: 'renamed', connection: { ...connection, env } });
    await edit(first, ServersService, 'own', { enabled: false, connection });
    await remove(first, ServersService, 'deleted');
    await remove(first, KeysService, 'revoked');
    await write(first, (change) => first.app.get(SettingsService).update(change, { maxNameLength: 50 }));
    const audited = await managerOf(first).count(AuditEntryEntity);
    await stopHubs();

    const unchanged = await startHub({ storage, config });
    expect(await managerOf(unchanged).count(AuditEntryEntity)).toBe(audited);
    await stopHubs();

    const edited = {
      ...config,
      mcpServers: { a: idle({ env: { FILE: '2', BOTH: '2' } }), deleted: idle(), added: idle() },
      systemConfig: { maxNameLength: 40, calls: { timeoutMs: 2000 } },
    };
    const hub = await startHub({ storage, config: edited });
    expect(serverNames(hub)).toEqual(['added', 'own', 'renamed']);
    const renamed = await one(hub, ServersService, 'renamed');
    expect([renamed.id, renamed.connection.env]).toEqual([id, { FILE: '2', BOTH: '2', HUB: 'hub' }]);
    expect(settingsOf(hub)).toMatchObject({ nameSeparator: '-', maxNameLength: 50, 'calls.timeoutMs': 2000 });
    expect([await statusFor(hub, first.key), await statusFor(hub, 'revoked')]).toEqual([200, 401]);
    expect(hub.credentials).toBeUndefined();
    expect(await readFile(hub.config.path, 'utf8')).toBe(hub.configText);
    await stopHubs();

    const broken = await startHub({ storage, config: [] });
    expect(broken.config).toMatchObject({ applied: false, problems: [expect.stringContaining('line 1, column 1')] });
    expect(serverNames(broken)).toEqual(['added', 'own', 'renamed']);
  });
});

describe('a new version of the file', () => {
  let hub: TestHub;
  let version = 0;
  /** The comment keeps a version from being taken for an earlier one. */
  const apply = (config: object, options = {}) =>
    applyText(hub, `${JSON.stringify({ users: [ADMIN], ...config })} // ${++version}`, options);

  beforeAll(async () => {
    hub = await startHub({ config: { users: [ADMIN] } });
    // These tests hand each version over themselves, some from other paths.
    await hub.app.get(ConfigWatcher).stop();
  });
  beforeEach(() => apply({}));
  afterAll(stopAll);

  test('changes nothing when it is broken or empty', async () => {
    await apply({ mcpServers: { a: idle() } });
    for (const [text, cause] of [
      ['{\n  "mcpServers": {\n    "b": {,', 'line 3, column 11: a value is expected'],
      ['', 'it is empty'],
    ]) {
      expect(await applyText(hub, text)).toMatchObject({ applied: false, problems: [expect.stringContaining(cause)] });
      expect(serverNames(hub)).toEqual(['a']);
    }
  });

  test('keeps the earlier definition of a bad entry, and applies the rest', async () => {
    const versionWith = (args, servers, token, maxNameLength, rest) => ({
      mcpServers: { a: idle({ args }), ...rest },
      groups: [{ name: 'dev', servers }],
      bearerKeys: [{ ...keyTo(token), name: 'ci' }],
      systemConfig: { maxNameLength },
    });
    await apply(versionWith(['1'], ['a'], 'held', 40, { old: idle() }));
    const before = [await one(hub, ServersService, 'a'), await all(hub, GroupsService), await all(hub, KeysService)];

    const { problems } = await apply(versionWith('2', 'a', '${UNSET}', 1, { new: idle() }));
    expect(problems).toHaveLength(4);
    expect(serverNames(hub)).toEqual(['a', 'new']);
    expect([await one(hub, ServersService, 'a'), await all(hub, GroupsService), await all(hub, KeysService)]).toEqual(
      before,
    );
    expect(settingsOf(hub).maxNameLength).toBe(40);

    expect((await apply(versionWith(['2'], ['a'], 'held', 41, {}))).problems).toEqual([]);
    expect(await one(hub, ServersService, 'a')).toMatchObject({ id: before[0].id, connection: { args: ['2'] } });
  });

  test('removes nothing of a section that it cannot read', async () => {
    await apply({ mcpServers: { a: idle() } });
    expect((await apply({ mcpServers: [idle()] })).problems).toEqual([expect.stringContaining('must be an object')]);
    expect(serverNames(hub)).toEqual(['a']);
  });

  test('stores any text that JSON can hold, or skips its entry', async () => {
    const odd = 'a\0\ud800';
    const { problems } = await apply({
      mcpServers: { a: idle({ tags: { odd }, tools: { [odd]: { description: odd } } }), b: idle({ description: odd }) },
      groups: [{ name: odd }, { name: 'dev', servers: [{ name: 'a', tools: [odd] }] }],
    });
    expect(problems).toHaveLength(2);
    expect(hub.app.get(ServersService).current).toMatchObject([{ tags: { odd } }]);
  });

  test('takes the first of two groups with one name', async () => {
    const { problems } = await apply({ groups: ['first', 'second'].map((id) => ({ id, name: 'dev' })) });
    expect(problems).toEqual([expect.stringContaining('another group has its name')]);
    expect(await all(hub, GroupsService)).toMatchObject([{ id: 'first' }]);
  });

  test('may swap the names of two groups', async () => {
    const named = (...names) => ({ groups: names.map((name, index) => ({ id: `g${index}`, name })) });
    await apply(named('dev', 'ops'));
    expect((await apply(named('ops', 'dev'))).problems).toEqual([]);
    expect((await one(hub, GroupsService, 'dev')).id).toBe('g1');
  });

  test('removes a member while it drops the id of its group', async () => {
    const mcpServers = { a: idle(), b: idle() };
    await apply({ mcpServers, groups: [{ id: 'g', name: 'dev', servers: ['a', 'b'] }] });
    await apply({ mcpServers, groups: [{ name: 'dev', servers: ['a'] }] });
    const { id: serverId } = await one(hub, ServersService, 'a');
    expect(await all(hub, GroupsService)).toMatchObject([{ id: 'g', members: [{ serverId }] }]);
  });

  test('lifts an override that it no longer has, and replaces a connection of another kind', async () => {
    await apply({ mcpServers: { a: idle({ env: { TOKEN: 't' }, disabledTools: ['write'] }) } });
    const url = 'http://127.0.0.1:9/mcp';
    await apply({ mcpServers: { a: { url, enabled: false } } });
    const { connection, tools } = await one(hub, ServersService, 'a');
    expect([connection, tools]).toEqual([connectionSchema.parse({ type: 'auto', url }), {}]);
  });

  test('leaves an untouched server its process', async () => {
    const config = { mcpServers: { a: fixture() }, bearerKeys: [keyTo('pid')] };
    await apply(config);
    const client = await hub.connect('/mcp/a', bearer('pid'));
    const pid = await call(client, 'pid');
    await apply({ ...config, mcpServers: { a: { ...fixture(), description: 'New.' }, b: idle() } });
    expect(await call(client, 'pid')).toBe(pid);
  });

  test('ends a token that it replaces, and the keys of a user that it removes', async () => {
    const anns = keyTo('anns', { kind: 'user', owner: 'ann' });
    await apply({ users: [ADMIN, { username: 'ann' }], bearerKeys: [keyTo('old', { name: 'ci' }), anns] });
    expect([await statusFor(hub, 'old'), await statusFor(hub, 'anns')]).toEqual([200, 200]);
    await apply({ bearerKeys: [keyTo('new', { name: 'ci' }), anns] });
    expect(await Promise.all(['old', 'anns', 'new'].map((token) => statusFor(hub, token)))).toEqual([401, 401, 200]);
  });

  test('never revives a key that was disabled in the hub', async () => {
    await apply({ bearerKeys: [keyTo('leaked')] });
    await edit(hub, KeysService, 'leaked', { enabled: false });
    for (const enabled of [false, true, undefined, true]) {
      await apply({ bearerKeys: enabled === undefined ? [] : [keyTo('leaked', { enabled })] });
      expect(await statusFor(hub, 'leaked')).toBe(401);
    }
  });

  test('turns a key off and on that only the file has disabled', async () => {
    for (const enabled of [true, false, true]) {
      await apply({ bearerKeys: [keyTo('paused', { enabled })] });
      expect(await statusFor(hub, 'paused')).toBe(enabled ? 200 : 401);
    }
  });

  test('changes a password, unless that was changed in the hub', async () => {
    const [first, second, own, third] = ['1', '2', '3', '4'].map(hashOf);
    const stored = async (password) => {
      await apply({ users: [ADMIN, { username: 'ann', password }] });
      return (await one(hub, UsersService, 'ann')).passwordHash;
    };
    expect([await stored(first), await stored(second)]).toEqual([first, second]);
    await edit(hub, UsersService, 'ann', { passwordHash: own });
    expect([await stored(third), await stored(undefined)]).toEqual([own, own]);
  });

  test('keeps the oauth and perUser that were added in the hub, and takes back its own whole', async () => {
    const far = (more = {}) => ({ mcpServers: { far: { url: 'http://127.0.0.1:9/mcp', enabled: false, ...more } } });
    const stored = () => one(hub, ServersService, 'far');
    await apply(far({ oauth: { clientId: 'filed' }, perUser: { oauth: true } }));
    expect((await apply(far())).problems).toEqual([]);
    const { connection, perUser } = await stored();
    expect([connection.oauth, perUser]).toEqual([undefined, undefined]);

    const oauth = { clientId: 'by-hand', clientSecret: 'its-secret' };
    await edit(hub, ServersService, 'far', { connection: { ...connection, oauth }, perUser: { oauth: true } });
    await apply(far({ headers: { 'X-Team': 'a' }, description: 'Edited' }));
    expect(await stored()).toMatchObject({ description: 'Edited', connection: { oauth }, perUser: { oauth: true } });
  });

  test('gives no two users one identity, and lets one go with a new name', async () => {
    const identity = { issuer: 'http://127.0.0.1:9', subject: 'one' };
    const { problems } = await apply({
      users: [ADMIN, { username: 'first', identity }, { username: 'second', identity }],
    });
    expect(problems).toEqual([expect.stringContaining('"second" is skipped: another user has its identity')]);
    expect((await apply({ users: [ADMIN, { username: 'renamed', identity }] })).problems).toEqual([]);
    expect((await one(hub, UsersService, 'renamed')).identity).toEqual(identity);
  });

  test('ends anonymous access when it no longer turns it on', async () => {
    await apply({ systemConfig: { routing: { enableBearerAuth: false } } });
    expect(await statusFor(hub)).toBe(200);
    await apply({});
    expect(await statusFor(hub)).toBe(401);
  });

  test('at another path is applied only when named, removes nothing, and says what stays', async () => {
    await apply({ mcpServers: { a: idle() }, systemConfig: { maxNameLength: 40 } });
    const other = { mcpServers: { b: idle() } };
    const found = await apply(other, { name: 'other.json', named: false });
    expect(found).toMatchObject({ applied: false, problems: [expect.stringContaining('name it with --config')] });
    expect(serverNames(hub)).toEqual(['a']);

    const leftover = [
      expect.stringMatching(/^Still in force from .*mcp_settings.json: servers a; settings maxNameLength\. /),
    ];
    expect((await apply(other, { name: 'other.json' })).notes).toEqual(leftover);
    expect(serverNames(hub)).toEqual(['a', 'b']);
    expect((await apply({}, { name: 'other.json', named: false })).notes).toEqual(leftover);
    expect([serverNames(hub), settingsOf(hub).maxNameLength]).toEqual([['a'], 40]);

    const restated = { mcpServers: { a: idle() }, systemConfig: { maxNameLength: 40 } };
    expect((await apply(restated, { name: 'other.json' })).notes).toEqual([]);
    await apply({}, { name: 'other.json' });
    expect([serverNames(hub), settingsOf(hub).maxNameLength]).toEqual([[], DEFAULT_SETTINGS.maxNameLength]);
  });
});

const versionOf = (name: string) => ({ users: [ADMIN], mcpServers: { [name]: idle() } });

test("MCPHub's single sign-on works from its file, and later versions keep what it has set", async () => {
  const provider = await startProvider({ 'id-1': { groups: ['ops'] } });
  const storage = await kept();
  const port = await freePort();
  const client = await provider.register({ redirect_uris: [`http://127.0.0.1:${port}/sign-in/callback`] });
  const oidc = { enabled: true, discoveryUrl: `${provider.url}/.well-known/openid-configuration` };
  const version = (user: object, team = {}) => ({
    users: [ADMIN, { username: 'ann', ...user }],
    teams: [{ name: 'ops', providerGroups: ['ops'], ...team }],
    systemConfig: { auth: { betterAuth: { providers: { oidc } } }, sso: { operatorGroups: ['ops'] } },
  });
  try {
    const variables = { PORT: String(port), OIDC_CLIENT_ID: client.clientId, OIDC_CLIENT_SECRET: client.clientSecret };
    const hub = await startHub({ config: version({ isAdmin: false }), storage, variables });
    const identity = { issuer: provider.url, subject: 'id-1' };
    await edit(hub, UsersService, 'ann', { identity });
    expect(await (await signInBySso(hub.url, 'id-1')).get('auth/me')).toMatchObject({
      username: 'ann',
      role: 'operator',
    });

    await hub.apply(version({ email: 'ann@example.com' }, { description: 'On call' }));
    const { notes } = await hub.apply(version({ identity: { ...identity, subject: 'id-2' } }));
    expect(notes).toContainEqual(expect.stringContaining('"ann" keeps the identity that was linked in the hub'));
    const ann = await one(hub, UsersService, 'ann');
    expect(ann).toMatchObject({ identity, role: 'operator' });
    expect((await one(hub, TeamsService, 'ops')).memberIds).toEqual([ann.id]);
  } finally {
    await stopAll();
    await provider.close();
  }
});

describeOnEmbedded('on the embedded database', () => {
  afterEach(stopAll);

  test('an edit can be undone', async () => {
    const hub = await startHub({ config: versionOf('old') });
    await hub.apply(versionOf('new'));
    await hub.apply(versionOf('old'));
    expect(serverNames(hub)).toEqual(['old']);
  });
});

describeOnServer('on a database server', () => {
  afterEach(stopAll);

  test('replicas that start together apply the file once, and a late one does not bring it back', async () => {
    const { variables } = await kept();
    const replica = async (config) =>
      startHub({
        config,
        isReplica: true,
        storage: await kept(prepareBareStorage()),
        variables: { ...variables, TOOLWAY_SECRET_KEY: 'ab'.repeat(32) },
      });
    const [first, second] = await Promise.all([replica(versionOf('old')), replica(versionOf('old'))]);
    expect(await managerOf(first).countBy(AuditEntryEntity, { action: 'server.create' })).toBe(1);

    // Each has the file at a path of its own.
    await second.apply(versionOf('between'));

    await first.apply(versionOf('new'));
    const late = await replica(versionOf('old'));
    expect(late.config).toMatchObject({ applied: false, problems: [expect.stringContaining('a later version')] });
    expect(serverNames(late)).toEqual(['new']);
  });

  test('a file that named the database and is now broken stops the start', async () => {
    const { dataDir, variables } = await kept();
    const storage = { dataDir, variables: {}, dispose: async () => {} };
    const naming = (dbUrl) => ({ ...versionOf('a'), systemConfig: { smartRouting: { dbUrl } } });
    const hub = await startHub({ storage, config: naming(variables.DATABASE_URL) });
    expect(hub.app.get(Database).kind).toBe('server');
    await stopHubs();

    expect(await refusalOf(startHub({ storage, config: [] }))).toMatch(/line 1, column 1.*smartRouting.dbUrl/);
    expect(await refusalOf(startHub({ storage, config: naming('${UNSET}') }))).toContain('smartRouting.dbUrl');
    expect(serverNames(await startHub({ storage, variables, config: [] }))).toEqual(['a']);
  });
});

describe('the documentation', () => {
  const docs = new URL('../docs/', import.meta.url);
  afterEach(stopAll);

  test('names every setting', async () => {
    const pages = (await readdir(docs)).filter((name) => name.endsWith('.md'));
    const text = (await Promise.all(pages.map((name) => readFile(new URL(name, docs), 'utf8')))).join('\n');
    expect(Object.keys(DEFAULT_SETTINGS).filter((key) => !text.includes(`\`${key}\``))).toEqual([]);
  });

  test('has the true defaults in its table of settings', async () => {
    const [, table] = /^## Settings$(.*?)^## /ms.exec(await readFile(new URL('configuration.md', docs), 'utf8'));
    const rows = [...table.matchAll(/^\| `([\w.]+)` +\| `(.*?)` /gm)].map(([, key, text]) => [key, JSON.parse(text)]);
    expect(rows).toContainEqual(['nameSeparator', '-']);
    expect(DEFAULT_SETTINGS).toMatchObject(Object.fromEntries(rows));
  });

  test.each([
    ['configuration.md', 0, ['time', 'wiki']],
    ['configuration.md', 1, ['house']],
    ['rest-services.md', 0, ['billing']],
  ])('has in %s an example %d that is read with no remark', async (page, at, names) => {
    const [, example] = [...(await readFile(new URL(page, docs), 'utf8')).matchAll(/```jsonc?\n(.*?)```/gs)][at];
    const path = join((await kept(prepareBareStorage())).dataDir, 'example.json');
    await writeFile(path, example.startsWith('{') ? example : `{ "mcpServers": { ${example} } }`);
    const { content } = await readConfigFile({ path, named: true }, new Environment({}, { CI_KEY: 'set' }));
    expect(content.findings).toEqual([]);
    expect(content.declarations.servers.entries.map(({ name }) => name)).toEqual(names);
  });
});
