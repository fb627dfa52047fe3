import { randomUUID } from 'node:crypto';
import { startApiHub } from './support/api.ts';
import { call, stopHubs } from './support/hub.ts';
import { connectServer } from './support/identity/flows.ts';
import { ISSUER_METADATA, RESOURCE_METADATA, startQuirkyServer } from './support/identity/quirky-server.ts';
import { FIRST, resolvingBy, sendJson } from './support/identity/sites.ts';
import { until } from './support/upstreams.ts';

let hub, client, server, admins;

/** One user may begin only so many sign-ins in a minute. */
const anAdmin = () => admins.reverse()[0];
const add = (more = {}) => hub.admin.put('servers/s', { connection: { type: 'auto', url: server.url, ...more } });
const statusOf = async () => (await hub.admin.get('servers/s')).status;
const untilNeedsSignIn = () => until(async () => (await statusOf()).state === 'needs-sign-in');
const last = (route: string) => server.received[route].at(-1);
const expireToken = () => (server.token = randomUUID());

async function connect(more?) {
  await add(more);
  await connectServer(anAdmin(), 's', 'anyone');
  expect(await call(client, 's-run')).toBe('done');
}

async function refusal(more?, headers?) {
  await add(more);
  return (await anAdmin().problem('POST', 'servers/s/sign-in', {}, headers)).detail;
}

beforeAll(async () => {
  hub = await startApiHub({
    users: ['second'],
    variables: { TRUST_PROXY: 'loopback', TOOLWAY_ALLOWED_HOSTS: 'hub.test' },
    instantiate: resolvingBy(() => [FIRST]),
  });
  await hub.admin.patch('users/second', { role: 'admin' });
  admins = [hub.admin, await hub.signIn('second')];
  client = await hub.client();
});
afterEach(async () => {
  await hub.admin.delete('servers/s');
  await server.close();
});
afterAll(stopHubs);

describe.each([
  ['legacy', 'auto', 'auto'],
  ['legacy', 'streamable-http', 'legacy'],
  ['modern', 'auto', 'auto'],
  ['modern', 'streamable-http', 'modern'],
  ['sse', 'auto', 'auto'],
  ['sse', 'sse', 'auto'],
])('a %s server of type %s and protocol %s', (kind, type, protocol) => {
  it('needs a sign-in, has its token renewed, and needs another when that fails', async () => {
    server = await startQuirkyServer(kind);
    await add({ type, protocol });
    await untilNeedsSignIn();
    await connect({ type, protocol });

    expireToken();
    expect(await call(client, 's-run')).toBe('done');
    expect(last('/token').grant_type).toBe('refresh_token');

    expireToken();
    server.routes['/token'] = (_, response) => sendJson(response, { error: 'invalid_grant' }, 400);
    await expect(call(client, 's-run')).rejects.toThrow(/sign.in/);
    await untilNeedsSignIn();
  });
});

it("reads an SSE server's challenge before the hub has connected to it", async () => {
  server = await startQuirkyServer('sse');
  server.challenge += ', scope="stream"';
  await hub.admin.put('servers/s', { enabled: false, connection: { type: 'sse', url: server.url } });
  const { url } = await anAdmin().post('servers/s/sign-in', {});
  expect(new URL(url).searchParams.get('scope')).toBe('stream');
});

describe('a server', () => {
  beforeEach(async () => (server = await startQuirkyServer()));

  it.each([
    ['in one header', (challenges) => challenges.join(', ')],
    ['in two headers', (challenges) => challenges],
  ])('may offer Basic before Bearer, %s', async (_, join) => {
    server.challenge = join(['Basic realm="files"', `${server.challenge}, scope="files"`]);
    await add();
    await untilNeedsSignIn();
    expect((await hub.admin.get('servers/s/sign-in')).wantedScopes).toEqual(['files']);
  });

  describe('of revision 2025-03-26', () => {
    beforeEach(() => {
      server.challenge = 'Bearer realm="OAuth"';
      delete server.routes[RESOURCE_METADATA];
    });

    it("is signed in to by its origin's metadata, for its own address without the query", async () => {
      const url = `${server.url}?key=secret`;
      await add({ url });
      await untilNeedsSignIn();
      await connect({ url });
      expect([last('/authorize').resource, last('/token').resource]).toEqual([server.url, server.url]);
    });

    it('is signed in to at the usual endpoints if it publishes nothing', async () => {
      delete server.routes[ISSUER_METADATA];
      await connect();
      expireToken();
      expect(await call(client, 's-run')).toBe('done');
      expect(last('/authorize')).toMatchObject({ client_id: 'registered', code_challenge_method: 'S256' });
    });

    it('is told from one that only wants a key', async () => {
      server.routes = {};
      expect(await refusal()).toContain('publishes no OAuth metadata');
      await until(async () => (await statusOf()).instances[0].lastFailure?.code === 'unauthorized');
    });
  });

  it('may end its resource with a slash and part scopes with commas, as GitHub does', async () => {
    Object.assign(server.routes[RESOURCE_METADATA], { resource: `${server.url}/`, scopes_supported: ['repo', 'gist'] });
    server.routes['/token'] = (_, response) => server.issue(response, { scope: 'gist,repo' });
    await connect({ oauth: { clientId: 'app', clientSecret: 'secret' } });
    expect(last('/token').resource).toBe(`${server.url}/`);
    expect((await hub.admin.get('servers/s/sign-in')).scopes).toEqual(['gist', 'repo']);
  });

  it("whose metadata names another issuer, as Atlassian's does, needs an admin's word", async () => {
    server.routes[ISSUER_METADATA].issuer = `${server.origin}/other`;
    expect(await refusal()).toContain(`can set "oauth.issuer" to ${server.origin}`);
    expect(server.received['/register']).toBeUndefined();

    await connect({ oauth: { issuer: server.origin } });
    expireToken();
    expect(await call(client, 's-run')).toBe('done');
  });

  describe('behind Entra ID', () => {
    const oauth = () => ({ clientId: 'app', issuer: server.origin });
    beforeEach(() => {
      const quirks = { code_challenge_methods_supported: undefined, scopes_supported: ['openid', 'offline_access'] };
      Object.assign(server.routes[ISSUER_METADATA], quirks);
    });

    it("needs an admin's word for PKCE, and is not made to ask for consent", async () => {
      expect(await refusal({ oauth: { clientId: 'app' } })).toContain('does not say that it supports PKCE');
      await connect({ oauth: oauth() });
      expect(last('/authorize')).toMatchObject({ code_challenge_method: 'S256', scope: 'read offline_access' });
      expect(last('/authorize').prompt).toBeUndefined();
    });

    it('can be sent no resource', async () => {
      await connect({ oauth: { ...oauth(), resource: 'none' } });
      expect([last('/authorize').resource, last('/token').resource]).toEqual([undefined, undefined]);
    });

    it('is told the scope again when it renews a token only so', async () => {
      await connect({ oauth: oauth() });
      server.routes['/token'] = ({ scope }, response) =>
        scope ? server.issue(response) : sendJson(response, { error: 'invalid_request' }, 400);
      expireToken();
      expect(await call(client, 's-run')).toBe('done');
      expect(last('/token').scope).toBe('read offline_access');
    });
  });

  it('that calls a dead refresh token an invalid request needs a sign-in', async () => {
    await connect();
    server.routes['/token'] = (_, response) => sendJson(response, { error: 'invalid_request' }, 400);
    expireToken();
    await expect(call(client, 's-run')).rejects.toThrow(/sign.in/);
    await untilNeedsSignIn();
  });

  it('that refuses a client with refresh tokens gets one without', async () => {
    const { '/register': register } = server.routes;
    server.routes[ISSUER_METADATA].grant_types_supported = ['authorization_code'];
    server.routes['/register'] = (fields, response) =>
      fields.grant_types.length > 1
        ? sendJson(response, { error: 'invalid_client_metadata' }, 400)
        : register(fields, response);
    await connect();
    expect(server.received['/register'].map(({ grant_types: types }) => types.length)).toEqual([2, 1]);
  });

  it('that refuses to register the hub is quoted, with the remedy', async () => {
    server.routes['/register'] = (_, response) => sendJson(response, { error: 'invalid_redirect_uri' }, 400);
    expect(await refusal()).toMatch(/invalid_redirect_uri.*register a client there.*\/oauth\/callback/);
  });

  describe('keeps its sign-in', () => {
    beforeEach(async () => {
      const issuer = `${server.origin}/tenant`;
      server.routes[`${ISSUER_METADATA}/tenant`] = { ...server.routes[ISSUER_METADATA], issuer };
      server.routes[RESOURCE_METADATA].authorization_servers = [issuer, server.origin];
      await connect();
      expireToken();
    });

    it('when it lists its issuers in another order', async () => {
      server.routes[RESOURCE_METADATA].authorization_servers.reverse();
      expect(await call(client, 's-run')).toBe('done');
    });

    it('while its metadata is down', async () => {
      server.routes[RESOURCE_METADATA] = (_, response) => response.writeHead(503).end();
      expect(await call(client, 's-run')).toBe('done');
    });
  });

  it.each(['authorization_endpoint', 'token_endpoint', 'registration_endpoint'])(
    'whose %s is plain http on another machine is not signed in to',
    async (field) => {
      server.routes[ISSUER_METADATA][field] = 'http://plain.test/oauth';
      expect(await refusal()).toContain('http://plain.test/oauth is not an https address');
    },
  );

  it('is not asked to send a code to a hub that is reached by plain http from afar', async () => {
    expect(await refusal({}, { 'x-forwarded-host': 'hub.test' })).toContain('neither https nor on loopback');
  });
});
