import { apiAt, inAnHour, namesIn, startApiHub } from './support/api.ts';
import { bearer, fixture, namesOf, offering, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';
import { openSession, toolCall } from './support/wire.ts';

let hub;
let admin;

const toolsOf = async (key, path = '/mcp') => namesOf(await hub.connect(path, bearer(key.token)));
const newKey = (name, more = {}) => admin.post('keys', { name, grant: { all: true }, ...more });
const statusOf = async (token) => (await hub.callWith(token, 'files-read')).status;

beforeAll(async () => {
  const mcpServers = {
    files: offering('read', 'write'),
    mail: offering('send'),
    slow: fixture(),
  };
  const groups = [
    { name: 'readers', servers: [{ name: 'files', tools: ['read'] }] },
    { name: 'office', servers: ['files', 'mail'] },
  ];
  const withOwners = Object.fromEntries(
    Object.entries(mcpServers).map(([name, entry]) => [name, { ...entry, owner: 'root' }]),
  );
  hub = await startApiHub({ config: { mcpServers: withOwners, groups }, users: ['ann', 'bo'] });
  ({ admin } = hub);
  await hub.ready();
});
afterAll(stopHubs);

describe('users', () => {
  test('are created, found by name or id, and sign in with their password', async () => {
    const made = await admin.post('users', { username: '陈/li', password: 'long enough', role: 'auditor' });
    expect(made).toMatchObject({ hasPassword: true, lastSignInAt: null, enabled: true });
    await hub.signIn('陈/li', 'long enough');
    const read = await admin.get(`users/${encodeURIComponent('陈/li')}`);
    expect(read).toEqual({ ...made, lastSignInAt: expect.any(String) });
    expect(await admin.get(`users/${made.id}`)).toEqual(read);
    expect((await admin.problem('POST', 'users', { username: 'ann' })).code).toBe('already_exists');
  });

  test.each([
    ['DELETE', undefined],
    ['PATCH', { role: 'operator' }],
    ['PATCH', { enabled: false }],
    ['PUT', {}],
  ])('keep their last admin against %s %j', async (method, body) => {
    await admin.put('users/passwordless', { role: 'admin' });
    expect((await admin.problem(method, 'users/root', body)).code).toBe('last_admin');
  });

  test('keep one admin when two demote each other at once', async () => {
    await admin.patch('users/bo', { role: 'admin' });
    const bo = await hub.signIn('bo');
    await Promise.all([
      admin.send('PATCH', 'users/bo', { role: 'member' }),
      bo.send('PATCH', 'users/root', { role: 'member' }),
    ]);
    const roles = await Promise.all([admin, bo].map(async (api) => (await api.get('auth/me')).role));
    expect(roles.toSorted()).toEqual(['admin', 'member']);
    if (roles[1] === 'admin') await bo.patch('users/root', { role: 'admin' });
    await admin.patch('users/bo', { role: 'member' });
  });
});

test("an admin's API token of a lesser role calls only what the admin is granted", async () => {
  const tokenOf = async (role) => (await admin.post('tokens', { name: role, role, expiresAt: inAnHour() })).token;
  const statusAs = async (role) =>
    (await apiAt(hub.url, await tokenOf(role)).send('POST', 'catalog/call-tool', { name: 'mail-send' })).status;
  expect([await statusAs('admin'), await statusAs('operator')]).toEqual([200, 404]);
});

describe('a call over REST that waits its turn', () => {
  test.each([
    ['loses its grant', { grant: { servers: [] } }, 'withdrawn'],
    ['is disabled', { enabled: false }, 'no longer valid'],
  ])('never runs once its user %s', async (_, patch, why) => {
    await admin.patch('servers/slow?wait=ready', { connection: { maxConcurrency: 1 } });
    await admin.patch('users/bo', { enabled: true, grant: { servers: ['slow'] } });
    const bo = await hub.signIn('bo');
    const load = async () => (await admin.items('servers/slow/instances'))[0].callsInFlight;
    const first = admin.post('catalog/call-tool', { name: 'slow-sleep', arguments: { ms: 3000 } });
    await until(async () => (await load()) === 1);
    const waiting = bo.problem('POST', 'catalog/call-tool', { name: 'slow-echo' });
    await until(async () => (await load()) === 2);
    await admin.patch('users/bo', patch);
    expect((await waiting).detail).toContain(why);
    await first;
  });

  afterAll(async () => {
    await admin.patch('users/bo', { enabled: true });
    await admin.patch('servers/slow?wait=ready', { connection: { maxConcurrency: null } });
  });
});

describe("a member's key", () => {
  let ann;
  let key;
  beforeAll(async () => {
    ann = await hub.signIn('ann');
    key = await ann.post('keys', { name: 'laptop', grant: { all: true } });
  });

  test('reaches what its owner and their teams are granted, as that changes', async () => {
    expect(key.owner).toBe('ann');
    expect(await toolsOf(key)).toEqual([]);
    await admin.post('teams', { name: 'support', members: ['ann'], grant: { groups: ['readers'] } });
    expect(await toolsOf(key)).toEqual(['files-read']);
    await admin.patch('users/ann', { grant: { servers: ['mail'] } });
    expect(await toolsOf(key)).toEqual(['files-read', 'mail-send']);
    await admin.patch('groups/readers', { name: 'viewers' });
    expect(await toolsOf(key, '/mcp/office')).toEqual(['files-read', 'mail-send']);
    expect((await admin.get('teams/support')).grant.groups).toEqual(['viewers']);
  });

  test('never exceeds its owner, even when an admin grants it more', async () => {
    const big = await newKey('big', { owner: 'ann', grant: { servers: ['files', 'slow'] } });
    expect(await toolsOf(big)).toEqual(['files-read']);
  });

  test('can name only what is granted, and cannot tell the rest from what does not exist', async () => {
    const detailFor = async (group) =>
      (await ann.problem('POST', 'keys', { name: 'x', grant: { groups: [group] } })).detail;
    expect(await detailFor('office')).toBe((await detailFor('absent')).replace('absent', 'office'));
    expect(await toolsOf(await ann.post('keys', { name: 'narrow', grant: { groups: ['viewers'] } }))).toEqual([
      'files-read',
    ]);
  });

  test('is all that the member sees and changes of keys, its limits aside', async () => {
    const other = await newKey('service');
    expect(namesIn(await ann.items('keys'))).toEqual(['big', 'laptop', 'narrow']);
    for (const method of ['GET', 'DELETE'])
      expect((await ann.problem(method, `keys/${other.id}`)).code).toBe('not_found');
    expect((await ann.problem('POST', `keys/${other.id}/rotate`)).code).toBe('not_found');
    for (const owner of [null, 'root']) {
      expect((await ann.problem('POST', 'keys', { name: 'x', owner, grant: {} })).code).toBe('forbidden');
    }
    await admin.patch(`keys/${key.id}`, { limits: { callsPerDay: 1000 } });
    expect((await ann.problem('PATCH', 'keys/laptop', { limits: null })).code).toBe('forbidden');
    expect((await ann.patch('keys/laptop', { name: 'desk' })).limits).toEqual({ callsPerDay: 1000 });
  });

  test('that an admin has ended is not brought back by its owner', async () => {
    await newKey('leaked', { owner: 'ann', enabled: false, expiresAt: inAnHour() });
    for (const patch of [{ enabled: true }, { expiresAt: null }, { expiresAt: '2999-01-01T00:00:00Z' }]) {
      expect((await ann.problem('PATCH', 'keys/leaked', patch)).code).toBe('forbidden');
    }
    await ann.patch('keys/leaked', { expiresAt: new Date(Date.now() + 60_000).toISOString() });
  });

  test('is refused, before it is validated, with more values than any needs', async () => {
    const body = { name: 'x', grant: { groups: Array(5000).fill(1) } };
    expect((await ann.problem('POST', 'keys', body)).code).toBe('request_too_large');
    const call = { name: 'mail-send', arguments: { rows: Array(6000).fill(1) } };
    expect(await ann.post('catalog/call-tool', call)).toHaveProperty('content');
  });

  test('comes with the endpoints, catalog and calls of its owner alone', async () => {
    const endpoints = await ann.items('endpoints');
    expect(endpoints.map(({ path, toolCount }) => [path, toolCount])).toEqual([
      ['', 2],
      ['viewers', 1],
      ['files', 1],
      ['mail', 1],
    ]);
    expect(namesIn(await ann.items('catalog'))).toEqual(['files-read', 'mail-send']);
    expect(namesIn(await ann.items('catalog/search?q=write'))).toEqual([]);
    expect((await ann.problem('POST', 'catalog/call-tool', { name: 'files-write' })).code).toBe('not_found');
  });

  test('reaches nothing while its owner is an auditor', async () => {
    await admin.patch('users/ann', { role: 'auditor' });
    expect(await toolsOf(key)).toEqual([]);
    await admin.patch('users/ann', { role: 'member' });
  });

  test('stops while its owner is disabled, and loses what a deleted team gave', async () => {
    await admin.patch('users/ann', { enabled: false });
    expect([await statusOf(key.token), (await admin.get(`keys/${key.id}`)).state]).toEqual([401, 'owner-disabled']);
    await admin.patch('users/ann', { enabled: true });
    expect((await admin.problem('DELETE', 'teams/support')).usedBy).toEqual([{ kind: 'user', name: 'ann' }]);
    await admin.delete('teams/support?force=true');
    expect(await toolsOf(key)).toEqual(['mail-send']);
  });
});

describe('a key', () => {
  async function streaming(token) {
    const session = await openSession(`${hub.url}/mcp`, bearer(token));
    return { session, stream: await session.listen() };
  }

  test('is shown once, and notes its last use', async () => {
    const { token, ...made } = await newKey('once');
    expect(made).toMatchObject({ owner: null, state: 'active', lastUsedAt: null, tokenPrefix: token.slice(0, 8) });
    expect(await statusOf(token)).toBe(200);
    expect(await admin.get('keys/once')).toEqual({ ...made, lastUsedAt: expect.any(String) });
    expect(await admin.put('keys/once', made)).not.toHaveProperty('token');
    expect(await statusOf(token)).toBe(200);
  });

  test.each([
    ['revoked', (name) => admin.delete(`keys/${name}`), 'is unknown'],
    ['disabled', (name) => admin.patch(`keys/${name}`, { enabled: false }), 'is disabled'],
    ['rotated', (name) => admin.post(`keys/${name}/rotate`), 'has been rotated'],
    [
      'expired',
      (name) => admin.patch(`keys/${name}`, { expiresAt: new Date(Date.now() + 3000).toISOString() }),
      'has expired',
    ],
  ])('that is %s loses its streams and its calls', async (name, end, why) => {
    const { token } = await newKey(name);
    const { session, stream } = await streaming(token);
    const calling = session.post(toolCall('slow-sleep', { ms: 50_000 }));
    await until(async () => (await admin.items(`clients?key=${name}`))[0].openRequests === 1);
    await end(name);
    await until(() => stream.isClosed);
    expect((await calling).json.error.code).toBe(-31003);
    expect((await hub.callWith(token, 'files-read')).json.error.message).toContain(why);
  });

  test('that is rotated with an overlap has two tokens, until the old one and its streams end', async () => {
    const old = await newKey('overlap');
    const fresh = await admin.post('keys/overlap/rotate', { overlapMs: 4000 });
    expect(fresh).toMatchObject({ id: old.id, previousTokenExpiresAt: expect.any(String) });
    const [before, after] = [await streaming(old.token), await streaming(fresh.token)];
    await until(() => before.stream.isClosed);
    expect([await statusOf(old.token), await statusOf(fresh.token), after.stream.isClosed]).toEqual([401, 200, false]);
    expect((await before.session.post(toolCall('files-read'), bearer(fresh.token))).status).toBe(200);
    after.stream.close();
  });

  test('keeps its owner, takes no expiry in the past, and is not guessed at by an ambiguous name', async () => {
    await newKey('twin', { expiresAt: inAnHour() });
    expect((await admin.problem('PATCH', 'keys/twin', { owner: 'bo' })).errors[0].field).toBe('owner');
    expect((await admin.problem('PATCH', 'keys/twin', { expiresAt: '2020-01-01T00:00:00+08:00' })).detail).toContain(
      'past',
    );
    expect((await admin.problem('POST', 'keys', { name: 'twin', grant: {} })).code).toBe('already_exists');
    const [anns, bos] = [await newKey('twin', { owner: 'ann' }), await newKey('twin', { owner: 'bo' })];
    expect((await admin.get('keys/twin')).owner).toBeNull();
    await admin.delete('keys/twin');
    const { code, detail } = await admin.problem('DELETE', 'keys/twin');
    expect(code).toBe('ambiguous_name');
    expect(detail).toContain(`${anns.id} (of "ann")`);
    expect(detail).toContain(`${bos.id} (of "bo")`);
  });

  test("that is put never takes the place of another owner's, nor of a deleted one", async () => {
    const { token, ...bos } = await newKey('deploy', { owner: 'bo' });
    const made = await admin.put('keys/deploy', { grant: {} });
    expect(made).toMatchObject({ owner: null, token: expect.not.stringContaining(token) });
    expect(await admin.put('keys/deploy', { owner: 'bo', grant: { all: true } })).toEqual(bos);
    await admin.delete('keys/deploy');
    expect((await admin.problem('PUT', `keys/${made.id}`, { grant: {} })).code).toBe('not_found');
  });

  test('cannot be stood in for by a token of the REST API, and its holder is told which they have sent', async () => {
    const { token } = await hub.admin.post('tokens', { name: 'no key', role: 'admin', expiresAt: inAnHour() });
    const refusalOf = async (credential) => (await hub.callWith(credential, 'echo')).json.error.message;
    expect(await refusalOf(token)).toMatch(/^This is an API token/);
    expect(await refusalOf(hub.admin.token)).toMatch(/^This is a JWT.*sign-in's token opens only the REST API/);
    expect(await refusalOf('tw_mistyped')).toMatch(/^The key is unknown/);
  });

  test('is not left reaching everything by a patch that was meant to narrow it', async () => {
    await newKey('wide');
    expect((await admin.problem('PATCH', 'keys/wide', { grant: { servers: ['mail'] } })).detail).toContain('both');
  });
});
