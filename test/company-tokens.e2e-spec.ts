import { PrincipalsService } from '@toolway/auth';
import { generateKeyPair, UnsecuredJWT } from 'jose';
import { apiAt, startApiHub } from './support/api.ts';
import { bearer, call, namesOf, offering, stopHubs } from './support/hub.ts';
import { causesAudited } from './support/identity/audit.ts';
import { connectByOAuth, oauthMemory } from './support/identity/oauth-client.ts';
import { startProvider } from './support/identity/provider.ts';
import { newSurfer } from './support/identity/surfer.ts';
import { until } from './support/upstreams.ts';
import { message, openSession, post, STATELESS } from './support/wire.ts';

let hub, provider;

const claimsWith = (more = {}) => ({ sub: 'someone', aud: `${hub.url}/mcp/dev`, groups: ['eng'], ...more });
const listWith = (token: string, path = '/dev') =>
  post(`${hub.url}/mcp${path}`, message('tools/list'), { ...bearer(token), ...STATELESS });
const toolsWith = async (more, path?) =>
  (await listWith(await provider.sign(claimsWith(more)), path)).json.result.tools.map(({ name }) => name);

beforeAll(async () => {
  const config = {
    mcpServers: { a: offering('one'), b: offering('two') },
    groups: [{ name: 'dev', servers: ['a', 'b'] }],
  };
  [hub, provider] = await Promise.all([startApiHub({ config }), startProvider({ engineer: { groups: ['eng'] } })]);
  await hub.admin.patch('settings', {
    'tokenIssuer.enabled': true,
    'tokenIssuer.issuer': provider.url,
    'tokenIssuer.scopes': ['read'],
  });
  await hub.admin.post('teams', { name: 'engineers', providerGroups: ['eng'], grant: { servers: ['a'] } });
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await provider.close();
});

it("sends the SDK's client to the company's issuer, and gives it the grants of its groups", async () => {
  const browse = (page) => newSurfer().follow(page, /\/back$/, 'engineer');
  const client = await connectByOAuth(`${hub.url}/mcp/dev`, oauthMemory('http://127.0.0.1:1/back'), browse);
  expect(await namesOf(client)).toEqual(['a-one']);
  expect(await call(client, 'a-one')).toBe('fixture:one');
  await client.close();
});

it('gives nothing for groups that no team has', async () => {
  expect(await toolsWith({ groups: ['sales'] })).toEqual([]);
});

it('opens each endpoint that its audiences name, as they come and go, and no other', async () => {
  const aud = ['api://other', ...['later', 'a', 'dev'].map((name) => `${hub.url}/mcp/${name}`)];
  const token = await provider.sign(claimsWith({ aud }));
  const statuses = () =>
    Promise.all(['/a', '/dev', '/later', '/b', ''].map(async (path) => (await listWith(token, path)).status));
  expect(await statuses()).toEqual([200, 200, 404, 401, 401]);
  await hub.admin.post('groups', { name: 'later' });
  expect(await statuses()).toEqual([200, 200, 200, 401, 401]);
});

it('closes the stream of a token whose endpoint has been given to another group', async () => {
  const { id } = await hub.admin.post('groups', { name: 'passing' });
  const token = await provider.sign(claimsWith({ aud: `${hub.url}/mcp/passing` }));
  const stream = await (await openSession(`${hub.url}/mcp/${id}`, bearer(token))).listen();
  await hub.admin.patch('groups/passing', { name: 'passed' });
  await hub.admin.post('groups', { name: 'passing' });
  await until(() => stream.isClosed);
  expect((await listWith(token, `/${id}`)).status).toBe(401);
});

it("follows a change of its team's grant at once", async () => {
  await hub.admin.post('teams', { name: 'guests', providerGroups: ['guest'], grant: { servers: ['a'] } });
  const token = await provider.sign(claimsWith({ groups: ['guest'] }));
  expect((await listWith(token)).json.result.tools).toMatchObject([{ name: 'a-one' }]);
  await hub.admin.patch('teams/guests', { grant: { servers: ['b'] } });
  expect((await listWith(token)).json.result.tools).toMatchObject([{ name: 'b-two' }]);
});

it("keeps a principal for each of one holder's tokens, while they take turns", async () => {
  const principals = hub.app.get(PrincipalsService);
  const tokens = [await provider.sign(claimsWith()), await provider.sign(claimsWith({ groups: [] }))];
  for (const token of tokens) await listWith(token);
  const found = tokens.map((token) => principals.authenticate({ headers: bearer(token) }));
  for (const principal of [...found, ...found]) expect(principals.renew(principal.id, principal.proof)).toBe(principal);
});

it("adds the grant of the user with that identity, but not an admin's reach, until they are disabled", async () => {
  const identity = { issuer: provider.url, subject: 'known' };
  await hub.admin.post('users', { username: 'known', role: 'admin', identity, grant: { servers: ['b'] } });
  const token = await provider.sign(claimsWith({ sub: 'known', groups: [] }));
  expect((await listWith(token)).json.result.tools).toMatchObject([{ name: 'b-two' }]);
  expect((await apiAt(hub.url, token).send('GET', 'servers')).status).toBe(401);

  await hub.admin.patch('users/known', { enabled: false });
  expect((await listWith(token)).status).toBe(401);
});

it('gives an auditor nothing, whatever their groups', async () => {
  await hub.admin.post('users', {
    username: 'eye',
    role: 'auditor',
    identity: { issuer: provider.url, subject: 'eye' },
  });
  expect(await toolsWith({ sub: 'eye' })).toEqual([]);
});

it.each([
  ['a wrong issuer', () => provider.sign(claimsWith({ iss: 'http://127.0.0.1:1' })), /"iss"/],
  ['a wrong audience', () => provider.sign(claimsWith({ aud: 'api://other' })), /"aud"/],
  ['another endpoint', () => provider.sign(claimsWith({ aud: `${hub.url}/mcp/a` })), /another endpoint/],
  ['its time over', () => provider.sign(claimsWith({ exp: 1000 })), /expired/],
  ['no end', () => provider.sign(claimsWith({ exp: undefined })), /"exp"/],
  ['no signature', () => new UnsecuredJWT({ ...claimsWith(), iss: provider.url, exp: 2e9 }).encode(), /sign/],
  [
    "a stranger's signature",
    async () => provider.sign(claimsWith(), (await generateKeyPair('RS256')).privateKey),
    /sign/,
  ],
])('refuses and audits a token with %s', async (_, make, cause) => {
  const { status, headers } = await listWith(await make());
  expect([status, headers['www-authenticate']]).toEqual([
    401,
    expect.stringMatching(/invalid_token.*resource_metadata/),
  ]);
  expect((await causesAudited(hub, 'request.refuse'))[0]).toMatch(cause);
});

it("does not take the caller's word for the hub's address", async () => {
  const token = await provider.sign(claimsWith({ aud: 'http://localhost:1/mcp/dev' }));
  const { status } = await post(`${hub.url}/mcp/dev`, message('ping'), {
    ...bearer(token),
    ...STATELESS,
    host: 'localhost:1',
  });
  expect([status, (await causesAudited(hub, 'request.refuse'))[0]]).toEqual([
    401,
    expect.stringContaining('PUBLIC_URL'),
  ]);
});

it("goes by a key in another header, beside the caller's token for a server", async () => {
  await hub.admin.patch('settings', { 'routing.bearerAuthHeaderName': 'X-Hub-Key' });
  const { token: key } = await hub.admin.post('keys', { name: 'beside', grant: { servers: ['b'] } });
  const client = await hub.connect('/mcp', {
    'x-hub-key': key,
    ...bearer(await provider.sign(claimsWith({ aud: 'api://server' }))),
  });
  expect(await namesOf(client)).toEqual(['b-two']);
  await hub.admin.patch('settings', { 'routing.bearerAuthHeaderName': null });
});

it('refuses other claims under the signature of a token that it has accepted', async () => {
  const [token, other] = [await provider.sign(claimsWith()), await provider.sign(claimsWith({ sub: 'another' }))];
  expect((await listWith(token)).status).toBe(200);
  expect((await listWith(token.split('.').with(1, other.split('.')[1]).join('.'))).status).toBe(401);
  expect((await listWith(token)).status).toBe(200);
});

it('opens every endpoint to a fixed audience, and forgets what it accepted before', async () => {
  const earlier = await provider.sign(claimsWith());
  expect((await listWith(earlier)).status).toBe(200);
  await hub.admin.patch('settings', { 'tokenIssuer.audiences': ['api://toolway'] });
  expect((await listWith(earlier)).status).toBe(401);
  expect((await listWith(earlier)).json.error.message).toMatch(/"aud".*tokenIssuer\.audiences/);
  expect(await toolsWith({ aud: 'api://toolway' }, '')).toEqual(['a-one']);
});

it('goes on with the keys that it has read while the issuer is down', async () => {
  provider.isDown = true;
  expect(await toolsWith({ aud: 'api://toolway', sub: 'newcomer' })).toEqual(['a-one']);
});

it('does not blame a token when it cannot read the keys of its issuer', async () => {
  const iss = `${provider.url}/unread`;
  await hub.admin.patch('settings', { 'tokenIssuer.issuer': iss });
  const { status, json } = await listWith(await provider.sign(claimsWith({ iss, aud: 'api://toolway' })));
  expect([status, json.error.data.code]).toEqual([424, 'provider_failed']);
});
