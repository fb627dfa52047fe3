import { decodeJwt, generateKeyPair, UnsecuredJWT } from 'jose';
import { apiAt, PASSWORD, startApiHub } from './support/api.ts';
import { cliOn } from './support/cli.ts';
import { stopHubs } from './support/hub.ts';
import { audited, causesAudited } from './support/identity/audit.ts';
import { signInBySso, ssoAnswer } from './support/identity/flows.ts';
import { startProvider } from './support/identity/provider.ts';

let hub, provider, visitor;

const refusalOf = async (account: string) =>
  visitor.problem('POST', 'auth/sso/finish', await ssoAnswer(hub.url, account));

beforeAll(async () => {
  [hub, provider] = await Promise.all([startApiHub({ users: ['local'] }), startProvider()]);
  visitor = apiAt(hub.url);
  await hub.admin.patch('settings', await provider.ssoSettingsFor(hub.url));
});
afterEach(async () => {
  provider.tamper = undefined;
  await hub.admin.patch('settings', {
    'sso.createUsers': true,
    'sso.adminGroups': [],
    'sso.operatorGroups': [],
    'sso.allowedGroups': [],
    'sso.subjectClaim': 'sub',
  });
});
afterAll(async () => {
  await stopHubs();
  await provider.close();
});

describe('users', () => {
  it('are made at their first sign-in, and found again whatever they are called by then', async () => {
    provider.people.s1 = { preferred_username: 'first', email: 'first@example.com' };
    expect(await (await signInBySso(hub.url, 's1')).get('auth/me')).toMatchObject({
      username: 'first',
      role: 'member',
    });

    provider.people.s1 = { preferred_username: 'renamed', email: 'renamed@example.com' };
    await signInBySso(hub.url, 's1');
    expect(await hub.admin.get('users/first')).toMatchObject({
      email: 'renamed@example.com',
      hasPassword: false,
      identity: { issuer: provider.url, subject: 's1' },
    });
    expect((await audited(hub, 'sign-in.open'))[0]).toMatchObject({ targetName: 'first', after: { method: 'sso' } });
  });

  it("never become another user by having that one's name and e-mail address", async () => {
    await hub.admin.patch('users/root', { email: 'root@example.com' });
    provider.people.s2 = { preferred_username: 'root', email: 'root@example.com' };
    const me = await (await signInBySso(hub.url, 's2')).get('auth/me');
    expect(me).toMatchObject({ username: expect.stringMatching(/^root-\w{6}$/), role: 'member' });
  });

  it('must have been added by an admin while sso.createUsers is off', async () => {
    await hub.admin.patch('settings', { 'sso.createUsers': false });
    provider.people.s3 = { preferred_username: 'third' };
    expect(await refusalOf('s3')).toMatchObject({
      code: 'sso_refused',
      detail: expect.stringContaining('no user has the subject "s3"'),
    });

    await hub.admin.post('users', { username: 'expected', identity: { issuer: provider.url, subject: 's3' } });
    expect((await (await signInBySso(hub.url, 's3')).get('auth/me')).username).toBe('expected');
  });

  it('can link an identity to the user that they have, but not one that is taken', async () => {
    provider.people.s4 = {};
    const local = await hub.signIn('local');
    await visitor.post('auth/sso/finish', await ssoAnswer(hub.url, 's4', local.post('auth/sso/link')));
    expect((await (await signInBySso(hub.url, 's4')).get('auth/me')).username).toBe('local');

    const answer = await ssoAnswer(hub.url, 's4', hub.admin.post('auth/sso/link'));
    expect((await visitor.problem('POST', 'auth/sso/finish', answer)).detail).toContain("another user's");
  });

  it('link nothing once that sign-in has ended, over another identity, or at the cost of the last admin', async () => {
    Object.assign(provider.people, { l1: {}, l2: { preferred_username: 'linked' } });
    const detailOf = async (answer) => (await visitor.problem('POST', 'auth/sso/finish', answer)).detail;
    await hub.admin.post('users', { username: 'robbed', password: PASSWORD });
    const pending = await ssoAnswer(hub.url, 'l1', (await hub.signIn('robbed')).post('auth/sso/link'));
    await hub.admin.patch('users/robbed', { password: 'another-password' });
    expect(await detailOf(pending)).toContain('has ended');

    const linked = await signInBySso(hub.url, 'l2');
    expect(await detailOf(await ssoAnswer(hub.url, 'l1', linked.post('auth/sso/link')))).toContain(
      'has another identity',
    );
    await hub.admin.patch('settings', { 'sso.adminGroups': ['it'] });
    expect(await detailOf(await ssoAnswer(hub.url, 'l1', hub.admin.post('auth/sso/link')))).toContain('no other admin');
  });

  it('keep their identity through a PUT that says nothing of it', async () => {
    provider.people.p1 = { preferred_username: 'scripted' };
    await signInBySso(hub.url, 'p1');
    await hub.admin.put('users/scripted', { enabled: false });
    expect((await refusalOf('p1')).detail).toContain('disabled');
    expect((await hub.admin.patch('users/scripted', { identity: null })).identity).toBeNull();
  });

  it('are known by another claim where the subject differs for each application', async () => {
    await hub.admin.patch('settings', { 'sso.subjectClaim': 'oid' });
    Object.assign(provider.people, { s5: { oid: 'object-5', preferred_username: 'fifth' }, s6: {} });
    await signInBySso(hub.url, 's5');
    expect((await hub.admin.get('users/fifth')).identity.subject).toBe('object-5');
    expect((await refusalOf('s6')).detail).toContain('no usable claim "oid"');
  });

  it('stay out once they are disabled', async () => {
    provider.people.s7 = { preferred_username: 'seventh' };
    const api = await signInBySso(hub.url, 's7');
    await hub.admin.patch('users/seventh', { enabled: false });
    expect((await api.send('GET', 'auth/me')).status).toBe(401);
    expect((await refusalOf('s7')).detail).toContain('disabled');
  });
});

describe("the provider's groups", () => {
  it('set the role and the teams anew at each sign-in, and leave other teams alone', async () => {
    await hub.admin.patch('settings', { 'sso.adminGroups': ['it'], 'sso.operatorGroups': ['ops'] });
    await hub.admin.post('teams', { name: 'engineers', providerGroups: ['eng'] });
    provider.people.g1 = { preferred_username: 'mover', groups: ['ops', 'eng'] };
    await signInBySso(hub.url, 'g1');
    await hub.admin.post('teams', { name: 'by-hand', members: ['mover'] });
    expect(await hub.admin.get('users/mover')).toMatchObject({
      role: 'operator',
      teams: expect.arrayContaining(['by-hand', 'engineers']),
    });

    provider.people.g1.groups = ['sales'];
    await signInBySso(hub.url, 'g1');
    expect(await hub.admin.get('users/mover')).toMatchObject({ role: 'member', teams: ['by-hand'] });
  });

  it('keep the members that they gave a team through a PUT that names none', async () => {
    const form = { providerGroups: ['design'] };
    await hub.admin.put('teams/designers', form);
    provider.people.g5 = { preferred_username: 'drawer', groups: ['design'] };
    await signInBySso(hub.url, 'g5');
    expect((await hub.admin.put('teams/designers', form)).members).toEqual(['drawer']);
    expect((await hub.admin.put('teams/designers', {})).members).toEqual([]);
  });

  it('can decide who comes in at all', async () => {
    await hub.admin.patch('settings', { 'sso.allowedGroups': ['staff'] });
    provider.people.g2 = { preferred_username: 'guest', groups: ['guests'] };
    expect((await refusalOf('g2')).detail).toContain('sso.allowedGroups');
    expect((await hub.admin.send('GET', 'users/guest')).status).toBe(404);
  });

  it('are in the audit as the provider spells them, whether or not they let the user in', async () => {
    provider.people.g4 = { preferred_username: 'nested', groups: ['/staff', 'broken\0'] };
    await signInBySso(hub.url, 'g4');
    expect((await audited(hub, 'sign-in.open'))[0].after).toEqual({ method: 'sso', groups: ['/staff'] });

    await hub.admin.patch('settings', { 'sso.allowedGroups': ['staff'] });
    await refusalOf('g4');
    expect((await audited(hub, 'sign-in.refuse'))[0].after.groups).toEqual(['/staff']);
  });

  it('are not taken for none when they are too many for a token', async () => {
    provider.people.g3 = { preferred_username: 'busy' };
    provider.tamper = async (body) => ({
      ...body,
      id_token: await provider.sign({ ...decodeJwt(body.id_token), _claim_names: { groups: 'src1' } }),
    });
    expect((await refusalOf('g3')).detail).toContain('too many groups');
  });
});

describe('an answer that is not in order is refused and audited', () => {
  const expectRefused = async (answer, cause: RegExp) => {
    expect(await visitor.problem('POST', 'auth/sso/finish', answer)).toMatchObject({
      status: 401,
      code: 'sso_refused',
      detail: expect.stringMatching(cause),
    });
    expect((await causesAudited(hub, 'sign-in.refuse'))[0]).toMatch(cause);
  };
  const withParameter = (answer, name, value) => {
    const query = new URLSearchParams(answer.query);
    query.set(name, value);
    return { ...answer, query: query.toString() };
  };
  beforeAll(() => void (provider.people.b1 = { preferred_username: 'careful' }));

  it.each([
    ['state', 'other', /"state"/],
    ['iss', 'http://127.0.0.1:1', /"iss"/],
    ['code', 'made-up', /invalid_grant/],
  ])('with a wrong %s', async (name, value, cause) => {
    await expectRefused(withParameter(await ssoAnswer(hub.url, 'b1'), name, value), cause);
  });

  it("with another browser's attempt", async () => {
    const { attempt } = await visitor.post('auth/sso/start');
    await expectRefused({ ...(await ssoAnswer(hub.url, 'b1')), attempt }, /"state"/);
    await expectRefused({ ...(await ssoAnswer(hub.url, 'b1')), attempt: 'made-up' }, /expired/);
  });

  it('with a code that has been used', async () => {
    const answer = await ssoAnswer(hub.url, 'b1');
    await visitor.post('auth/sso/finish', answer);
    await expectRefused(answer, /invalid_grant/);
  });

  it.each([
    ['a wrong nonce', (claims) => provider.sign({ ...claims, nonce: 'other' }), /"nonce"/],
    ['a wrong issuer', (claims) => provider.sign({ ...claims, iss: 'http://127.0.0.1:1' }), /"iss"/],
    ['a wrong audience', (claims) => provider.sign({ ...claims, aud: 'other' }), /"aud"/],
    ['its time over', (claims) => provider.sign({ ...claims, exp: claims.iat - 600 }), /"exp"/],
    ['no signature', (claims) => new UnsecuredJWT(claims).encode(), /"alg"/],
    [
      "a stranger's signature",
      async (claims) => provider.sign(claims, (await generateKeyPair('RS256')).privateKey),
      /signature/,
    ],
  ])('with an ID token that has %s', async (_, forge, cause) => {
    provider.tamper = async (body) => ({ ...body, id_token: await forge(decodeJwt(body.id_token)) });
    await expectRefused(await ssoAnswer(hub.url, 'b1'), cause);
  });

  it('from a provider that has turned the person away', async () => {
    await expectRefused(await ssoAnswer(hub.url, 'nobody'), /access_denied/);
  });
});

it('names the setting when the provider cannot be used', async () => {
  await hub.admin.patch('settings', { 'sso.issuer': `${provider.url}/wrong` });
  const problem = await visitor.problem('POST', 'auth/sso/start');
  await hub.admin.patch('settings', { 'sso.issuer': provider.url });
  expect(problem).toMatchObject({ code: 'provider_failed', detail: expect.stringMatching(/HTTP 404.*sso\.issuer/) });
});

it('names the settings when the provider refuses the secret', async () => {
  await hub.admin.patch('settings', { 'sso.clientSecret': 'mistyped' });
  const { detail } = await refusalOf('b1');
  await hub.admin.patch('settings', await provider.ssoSettingsFor(hub.url));
  expect(detail).toMatch(/invalid_client.*sso\.clientSecret/);
});

it('quotes the issuer that the provider names, where the setting spells it otherwise', async () => {
  await hub.admin.patch('settings', { 'sso.issuer': provider.url.replace('127.0.0.1', 'localhost') });
  const { detail } = await visitor.problem('POST', 'auth/sso/start');
  await hub.admin.patch('settings', { 'sso.issuer': provider.url });
  expect(detail).toContain(`it is "${provider.url}"`);
});

it("turns passwords off, with a way back from the hub's machine", async () => {
  const credentials = { username: 'root', password: PASSWORD };
  await hub.admin.patch('settings', { 'signIn.passwords': false });
  expect(await visitor.get('auth/methods')).toEqual({
    passwords: false,
    sso: { name: 'Company', redirectUri: `${hub.url}/sign-in/callback` },
  });
  expect((await visitor.problem('POST', 'auth/login', credentials)).detail).toContain(
    'toolway settings set signIn.passwords true',
  );

  await cliOn(hub.storage.dataDir).ok('settings set signIn.passwords true');
  expect((await visitor.send('POST', 'auth/login', credentials)).status).toBe(200);
});
