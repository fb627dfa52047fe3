import { PassThrough } from 'node:stream';
import { JwtService } from '@nestjs/jwt';
import { apiAt, inAnHour, PASSWORD, startApiHub } from './support/api.ts';
import { bearer, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';
import { openStream, post } from './support/wire.ts';

const JWT_SECRET = 'the-signing-key';
let hub;
let admin;
let stranger;

const login = (username, password = PASSWORD, from = '192.0.2.1') =>
  stranger.send('POST', 'auth/login', { username, password }, { 'x-forwarded-for': from });
const statusWith = async (token) => (await apiAt(hub.url, token).send('GET', 'auth/me')).status;

beforeAll(async () => {
  const users = ['out', 'renew', 'changer', 'reset', 'off', 'demoted', 'guessed', 'gone', 'scripter'];
  hub = await startApiHub({ users, variables: { JWT_SECRET, TRUST_PROXY: 'loopback' } });
  ({ admin } = hub);
  stranger = apiAt(hub.url);
});
afterAll(stopHubs);

describe('a sign-in', () => {
  test('names its user, and ends when they sign out', async () => {
    const { token, refreshToken } = (await login('out')).json;
    const other = await hub.signIn('out');
    expect(await apiAt(hub.url, token).get('auth/me')).toMatchObject({ username: 'out', permissions: ['self', 'use'] });
    await apiAt(hub.url, token).post('auth/logout');
    expect([await statusWith(token), await statusWith(other.token)]).toEqual([401, 200]);
    expect((await stranger.problem('POST', 'auth/refresh', { refreshToken })).code).toBe('token_refused');
  });

  test('has a token that expires, and a refresh token that works once', async () => {
    await admin.patch('settings', { 'signIn.tokenLifetimeMs': 1000 });
    const { token, refreshToken } = (await login('renew')).json;
    await admin.patch('settings', { 'signIn.tokenLifetimeMs': null });
    await until(async () => (await statusWith(token)) === 401);
    expect((await apiAt(hub.url, token).problem('GET', 'auth/me')).detail).toContain('expired');

    const answers = await Promise.all([1, 2].map(() => stranger.send('POST', 'auth/refresh', { refreshToken })));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 401]);
    expect(await statusWith(answers.find(({ status }) => status === 200).json.token)).toBe(200);
  });

  test('cannot be made up with the signing key', async () => {
    const jwt = new JwtService({ secret: JWT_SECRET });
    const claims = jwt.verify(admin.token);
    const member = jwt.verify((await hub.signIn('out')).token);
    expect(await statusWith(jwt.sign(claims))).toBe(200);
    expect(await statusWith(jwt.sign({ ...claims, sid: 'made-up' }))).toBe(401);
    expect(await statusWith(jwt.sign({ ...member, sub: claims.sub }))).toBe(401);
    expect(await statusWith(jwt.sign(claims, { secret: 'another' }))).toBe(401);
  });

  test("ends with the user's own change of password, which gives a new one", async () => {
    const [user, elsewhere] = [await hub.signIn('changer'), await hub.signIn('changer')];
    const change = { currentPassword: PASSWORD, newPassword: 'ein neues Paßwort' };
    const wrong = await user.problem('POST', 'auth/password', { ...change, currentPassword: 'x' });
    expect(wrong.errors).toEqual([{ field: 'currentPassword', detail: 'is wrong' }]);
    for (const newPassword of ['密'.repeat(25), 'a'.repeat(73)]) {
      const { errors } = await user.problem('POST', 'auth/password', { ...change, newPassword });
      expect(errors).toMatchObject([{ detail: expect.stringContaining('72 bytes') }]);
    }

    const { token } = await user.post('auth/password', change);
    expect(await Promise.all([user.token, elsewhere.token, token].map(statusWith))).toEqual([401, 401, 200]);
    expect((await login('changer', change.newPassword)).status).toBe(200);
  });

  test('ends with a reset of the password, but not with the same one sent again', async () => {
    const { token } = await hub.signIn('reset');
    await admin.patch('users/reset', { password: PASSWORD });
    expect(await statusWith(token)).toBe(200);
    await admin.patch('users/reset', { password: 'another-password' });
    expect(await statusWith(token)).toBe(401);
  });

  test('ends when its user is disabled, and does not come back with them', async () => {
    const { token } = await hub.signIn('off');
    await admin.patch('users/off', { enabled: false });
    expect([await statusWith(token), (await login('off')).status]).toEqual([401, 401]);
    await admin.patch('users/off', { enabled: true });
    expect(await statusWith(token)).toBe(401);
  });

  test('that ends while a body is still arriving changes nothing', async () => {
    const user = await hub.signIn('out');
    const body = new PassThrough();
    body.write(' ');
    // The hub listens for the body only once its guard has let the request in.
    let arrived;
    hub.app.getHttpServer().once('request', (request) => (arrived = request));
    const slow = post(`${hub.url}/api/v1/keys`, body, bearer(user.token));
    await until(() => arrived?.listenerCount('data'));

    await user.post('auth/logout');
    body.end(JSON.stringify({ name: 'late', grant: { all: true } }));
    expect((await slow).json.detail).toContain('no longer valid');
    expect(await admin.items('keys?q=late')).toEqual([]);
  });

  test('follows a change of role at once, and loses its event stream', async () => {
    await admin.patch('users/demoted', { role: 'operator' });
    const user = await hub.signIn('demoted');
    const events = await openStream(`${hub.url}/api/v1/events`, { headers: bearer(user.token) });
    await events.find(({ version }) => version);
    await admin.patch('users/demoted', { role: 'member' });
    expect((await user.problem('GET', 'servers')).detail).toMatch(/admin, operator, auditor\. Yours is member/);
    await until(() => events.isClosed);
  });
});

describe('wrong credentials', () => {
  test('are answered alike whether or not the name exists', async () => {
    const [known, unknown] = [await login('root', 'wrong', '192.0.2.2'), await login('nobody', 'wrong', '192.0.2.2')];
    expect(known.status).toBe(401);
    expect([unknown.status, unknown.text]).toEqual([known.status, known.text]);
  });

  test('are throttled, even when they come at once, and lock nobody out elsewhere', async () => {
    const answers = await Promise.all(Array.from({ length: 60 }, () => login('guessed', 'wrong', '192.0.2.3')));
    expect(answers.filter(({ status }) => status === 401)).toHaveLength(5);
    const right = await login('guessed', PASSWORD, '192.0.2.3');
    expect([right.status, right.json.code]).toEqual([429, 'too_many_requests']);
    expect(Number(right.headers['retry-after'])).toBeGreaterThan(0);
    expect((await login('guessed', PASSWORD, '192.0.2.4')).status).toBe(200);
  });

  test('are audited with their source, and without a name that is no user', async () => {
    const entries = await admin.items('audit?action=sign-in.refuse');
    const from = (source) => entries.filter((entry) => entry.source === source);
    expect(
      from('192.0.2.2')
        .map(({ targetName }) => targetName)
        .sort(),
    ).toEqual(['', 'root']);
    expect(from('192.0.2.3').reduce((sum, { count }) => sum + count, 0)).toBe(61);
  });
});

describe('an API token', () => {
  const make = (api, name, role, more = {}) => api.post('tokens', { name, role, expiresAt: inAnHour(), ...more });

  test('is shown once, acts with its role under its name, and can be revoked', async () => {
    const { token } = await make(admin, 'deploy', 'admin');
    await apiAt(hub.url, token).post('teams', { name: 'made by a script' });
    expect(await admin.items('audit?action=team.create')).toMatchObject([
      { actorName: 'root', actorTokenName: 'deploy' },
    ]);
    const [listed] = await admin.items('tokens?q=deploy');
    expect(listed).toMatchObject({ owner: 'root', tokenPrefix: token.slice(0, 8), lastUsedAt: expect.any(String) });
    expect(listed).not.toHaveProperty('token');
    await admin.delete('tokens/deploy');
    expect(await statusWith(token)).toBe(401);
  });

  test('expires', async () => {
    const { token } = await make(admin, 'brief', 'auditor', { expiresAt: new Date(Date.now() + 3000).toISOString() });
    await until(async () => (await statusWith(token)) === 401);
    expect((await apiAt(hub.url, token).problem('GET', 'auth/me')).detail).toContain('expired');
  });

  test('never exceeds its owner, when it is made or later', async () => {
    const user = await hub.signIn('scripter');
    const asked = { name: 'big', role: 'operator', expiresAt: inAnHour() };
    expect((await user.problem('POST', 'tokens', asked)).errors[0].field).toBe('role');
    expect((await user.problem('POST', 'tokens', { ...asked, owner: 'root' })).code).toBe('forbidden');
    await admin.patch('users/scripter', { role: 'operator' });
    const script = apiAt(hub.url, (await user.post('tokens', asked)).token);
    expect((await script.send('GET', 'servers')).status).toBe(200);
    expect((await script.problem('GET', 'audit')).detail).toContain("This API token's is operator");
    await admin.patch('users/scripter', { role: 'member' });
    expect((await script.problem('GET', 'servers')).detail).toContain('owner has none');
  });

  test("of a lesser role cannot reach its admin's powers through a new token or key", async () => {
    const script = apiAt(hub.url, (await make(admin, 'small', 'operator')).token);
    const token = await script.problem('POST', 'tokens', { name: 'up', role: 'admin', expiresAt: inAnHour() });
    const key = await script.problem('POST', 'keys', { name: 'up', grant: { all: true } });
    expect([token.code, key.code]).toEqual(['forbidden', 'forbidden']);
  });

  test('ends with its user, as their sign-ins and keys do', async () => {
    const user = await hub.signIn('gone');
    const { token } = await make(user, 'mine', 'member');
    const key = await user.post('keys', { name: 'mine', grant: { all: true } });
    await admin.delete('users/gone');
    expect([await statusWith(token), await statusWith(user.token)]).toEqual([401, 401]);
    expect((await hub.callWith(key.token, 'any')).status).toBe(401);
    const [last, ...others] = await admin.items('audit?limit=10&q=.delete');
    const together = others.filter(({ revision }) => revision === last.revision);
    expect([last, ...together].map(({ action }) => action)).toEqual(['user.delete', 'token.delete', 'key.delete']);
  });
});
