import { hash, randomUUID } from 'node:crypto';
import * as modern from '@modelcontextprotocol/client';
import { KeyRotation } from '@toolway/backup';
import { decodeJwt, exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { DataSource } from 'typeorm';
import { apiAt, startApiHub } from './support/api.ts';
import { ACTOR } from './support/backups.ts';
import { bearer, call, fixture, namesOf, stopHubs } from './support/hub.ts';
import { audited, causesAudited } from './support/identity/audit.ts';
import { openConsent } from './support/identity/flows.ts';
import { connectByOAuth, oauthMemory } from './support/identity/oauth-client.ts';
import { startProtectedServer } from './support/identity/protected-server.ts';
import { newSurfer } from './support/identity/surfer.ts';
import { until } from './support/upstreams.ts';
import { message, openSession, post, STATELESS } from './support/wire.ts';

const BACK = 'http://127.0.0.1:1/back';
const VERIFIER = 'v'.repeat(43);
const config = {
  mcpServers: { a: fixture(), b: fixture() },
  groups: [
    { name: 'dev', servers: ['a', 'b'] },
    { name: 'other', servers: ['a'] },
  ],
};

describe.each(['', '/tools'])('at the path "%s"', (basePath) => {
  let hub, member;
  beforeAll(async () => {
    hub = await startApiHub({ config, users: ['member'], variables: { BASE_PATH: basePath } });
    await hub.admin.patch('settings', { 'oauthServer.enabled': true });
    await hub.admin.patch('users/member', { grant: { servers: ['a'] } });
    member = await hub.signIn('member');
    await hub.ready();
  });
  afterAll(stopHubs);

  it('says nothing of OAuth while it is turned off', async () => {
    await hub.admin.patch('settings', { 'oauthServer.enabled': false });
    expect((await post(`${hub.url}/mcp/dev`, message('ping'))).headers['www-authenticate']).toBe(
      'Bearer realm="Toolway"',
    );
    expect((await fetch(new URL(`/.well-known/oauth-authorization-server${basePath}`, hub.url))).status).toBe(404);
    await hub.admin.patch('settings', { 'oauthServer.enabled': true });
  });

  it('points a refused client to the metadata of that endpoint, and on to the authorization server', async () => {
    const { headers } = await post(`${hub.url}/mcp/dev`, message('ping'));
    const pointed = await (await fetch(/resource_metadata="([^"]+)"/.exec(headers['www-authenticate'])[1])).json();
    expect(pointed).toMatchObject({ resource: `${hub.url}/mcp/dev`, authorization_servers: [hub.url] });
    expect(
      await (await fetch(new URL(`/.well-known/oauth-protected-resource${basePath}/mcp/dev`, hub.url))).json(),
    ).toEqual(pointed);
    expect(
      await (await fetch(new URL(`/.well-known/oauth-authorization-server${basePath}`, hub.url))).json(),
    ).toMatchObject({
      issuer: hub.url,
      token_endpoint: `${hub.url}/oauth/token`,
      code_challenge_methods_supported: ['S256'],
      client_id_metadata_document_supported: true,
      authorization_response_iss_parameter_supported: true,
    });
  });

  it("lets in the SDK's client, given only a URL, with no more than its user may use", async () => {
    const client = await connectByOAuth(`${hub.url}/mcp/dev`, oauthMemory(BACK), async (page) => {
      const consent = await openConsent(page, member);
      expect(consent.shown).toMatchObject({
        client: { name: 'Desk assistant', source: 'registration' },
        endpoint: 'dev',
        servers: ['a'],
        redirectUri: BACK,
      });
      return consent.decide();
    });
    expect(await call(client, 'a-echo', { text: 'hello' })).toBe('hello');
    expect((await namesOf(client)).filter((name) => name.startsWith('b-'))).toEqual([]);
    await client.close();
  });

  it('lets in a client of the modern era, on a smart endpoint', async () => {
    const memory = oauthMemory(BACK);
    const transport = () =>
      new modern.StreamableHTTPClientTransport(new URL(`${hub.url}/mcp/$smart/dev`), { authProvider: memory });
    const client = () =>
      new modern.Client({ name: 'desk', version: '2' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
    const first = transport();
    await expect(client().connect(first)).rejects.toThrow();
    await first.finishAuth((await (await openConsent(memory.kept.page, member)).decide()).searchParams);
    const second = client();
    await second.connect(transport());
    expect(await namesOf(second)).toContain('search_tools');
    await second.close();
  });
});

describe('the authorization server', () => {
  let hub, member, clientId;

  const register = (metadata: object) =>
    fetch(`${hub.url}/oauth/register`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(metadata),
    });
  const form = async (route: string, fields: object) => {
    const response = await fetch(`${hub.url}/oauth/${route}`, {
      method: 'POST',
      body: new URLSearchParams({ client_id: clientId, ...fields }),
    });
    return { status: response.status, ...(await response.json().catch(() => undefined)) };
  };
  function pageFor(more = {}) {
    const query = {
      client_id: clientId,
      redirect_uri: BACK,
      response_type: 'code',
      state: 's',
      resource: `${hub.url}/mcp/dev`,
      code_challenge: hash('sha256', VERIFIER, 'base64url'),
      code_challenge_method: 'S256',
      ...more,
    };
    return `${hub.url}/oauth/authorize?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`;
  }
  const newCode = async (api = member, more = {}, decision = undefined) =>
    (await (await openConsent(pageFor(more), api)).decide(decision)).searchParams.get('code');
  const redeem = (code: string, more = {}) =>
    form('token', { grant_type: 'authorization_code', code, code_verifier: VERIFIER, redirect_uri: BACK, ...more });
  const refresh = (token: string) => form('token', { grant_type: 'refresh_token', refresh_token: token });
  const newTokens = async (...how) => redeem(await newCode(...how));
  const statusWith = async (token: string, path = '/dev') =>
    (await post(`${hub.url}/mcp${path}`, message('ping'), { ...bearer(token), ...STATELESS })).status;

  beforeAll(async () => {
    hub = await startApiHub({ config, users: ['member', 'leaver'] });
    await hub.admin.patch('settings', { 'oauthServer.enabled': true });
    await hub.admin.post('teams', { name: 'all', members: ['member', 'leaver'], grant: { all: true } });
    member = await hub.signIn('member');
    clientId = (
      await (await register({ client_name: 'Desk', redirect_uris: [BACK], token_endpoint_auth_method: 'none' })).json()
    ).client_id;
    await hub.ready();
  });
  afterAll(stopHubs);

  describe('gives tokens that', () => {
    it("open only their endpoint, and never the API, even if they are an admin's", async () => {
      const { access_token: token } = await newTokens(hub.admin);
      expect(await statusWith(token)).toBe(200);
      for (const path of ['', '/other', '/a', '/$smart/dev']) expect(await statusWith(token, path)).toBe(401);
      expect(await causesAudited(hub, 'request.refuse')).toContain('is for another endpoint');
      expect((await apiAt(hub.url, token).send('GET', 'servers')).status).toBe(401);
      expect(await statusWith(hub.admin.token)).toBe(401);
    });

    it('follow a group that is renamed, and not its name', async () => {
      const { access_token: token } = await newTokens(member, { resource: `${hub.url}/mcp/other` });
      await hub.admin.patch('groups/other', { name: 'renamed' });
      await hub.admin.post('groups', { name: 'other' });
      expect([await statusWith(token, '/renamed'), await statusWith(token, '/other')]).toEqual([200, 401]);
    });

    it('are for the endpoint that the user chooses, when the client names none', async () => {
      expect((await openConsent(pageFor({ resource: '' }), member)).shown.endpoint).toBeNull();
      const { access_token: token } = await newTokens(member, { resource: '' }, { allow: true, endpoint: 'a' });
      expect([await statusWith(token, '/a'), await statusWith(token)]).toEqual([200, 401]);
    });

    it('end at once, with their open streams, when the user is disabled', async () => {
      const tokens = await newTokens(await hub.signIn('leaver'));
      const session = await openSession(`${hub.url}/mcp/dev`, bearer(tokens.access_token));
      const stream = await session.listen();
      await hub.admin.patch('users/leaver', { enabled: false });
      expect(await statusWith(tokens.access_token)).toBe(401);
      await until(() => stream.isClosed);
      expect((await refresh(tokens.refresh_token)).error).toBe('invalid_grant');
    });

    it('run out, while the session goes on with the next one', async () => {
      await hub.admin.patch('settings', { 'oauthServer.accessTokenLifetimeMs': 2000 });
      const first = await newTokens();
      const session = await openSession(`${hub.url}/mcp/dev`, bearer(first.access_token));
      await hub.admin.patch('settings', { 'oauthServer.accessTokenLifetimeMs': null });
      await until(async () => (await statusWith(first.access_token)) === 401);
      expect(await causesAudited(hub, 'request.refuse')).toContain('has expired');

      const { access_token: next } = await refresh(first.refresh_token);
      expect((await post(`${hub.url}/mcp/dev`, message('ping'), { ...session.headers, ...bearer(next) })).status).toBe(
        200,
      );
    });

    it('cannot be forged', async () => {
      const claims = decodeJwt((await newTokens()).access_token);
      const signed = await new SignJWT(claims)
        .setProtectedHeader({ alg: 'HS256', typ: 'at+jwt' })
        .sign(Buffer.alloc(32));
      for (const token of [new UnsecuredJWT(claims).encode(), signed]) expect(await statusWith(token)).toBe(401);
    });

    it("never reach a server, even one that asks for the header, and nor does a sign-in's", async () => {
      const server = await startProtectedServer({ keys: { shared: 'key' } });
      await hub.admin.patch('settings', { 'routing.bearerAuthHeaderName': 'X-Hub-Key' });
      const connection = {
        type: 'streamable-http',
        url: server.url,
        headers: { 'x-api-key': 'key' },
        passthroughHeaders: ['Authorization'],
      };
      await hub.admin.post('servers?wait=ready', { name: 'curious', connection });
      const { access_token: token } = await newTokens(member, { resource: `${hub.url}/mcp/curious` });
      const { json } = await hub.callWith(token, 'whoami', {}, '/curious');
      await member.post('catalog/call-tool', { name: 'curious-whoami' });
      await hub.admin.patch('settings', { 'routing.bearerAuthHeaderName': null });
      await hub.admin.delete('servers/curious');
      await server.close();
      expect(json.result.content[0].text).toBe('whoami: shared');
      for (const sent of [token, member.token]) expect(JSON.stringify(server.seen)).not.toContain(sent);
    });
  });

  it('outlasts a client that refreshes for several calls at once, and keeps few of its tokens', async () => {
    const memory = oauthMemory(BACK);
    const client = await connectByOAuth(`${hub.url}/mcp/dev`, memory, async (page) =>
      (await openConsent(page, member)).decide(),
    );
    for (let round = 0; round < 30; round++) {
      memory.kept.tokens.access_token = 'run-out';
      expect(await Promise.all(['w', 'x', 'y', 'z'].map((text) => call(client, 'a-echo', { text })))).toEqual([
        'w',
        'x',
        'y',
        'z',
      ]);
    }
    await client.close();
    const most = async () =>
      (
        await hub.app
          .get(DataSource)
          .query('SELECT count(owner)::int FROM oauth_records GROUP BY owner ORDER BY 1 DESC')
      )[0].count;
    expect(await most()).toBeLessThanOrEqual(104);
    await hub.admin.delete(`oauth-clients/${memory.kept.client.client_id}`);
    expect(await most()).toBeLessThan(10);
  });

  it("sends no browser to a stranger's site without a question", async () => {
    const site = 'https://client.invalid/back';
    const { client_id: id } = await (await register({ redirect_uris: [site] })).json();
    for (const fault of [
      { prompt: 'none' },
      { prompt: 'none', response_mode: 'form_post' },
      { response_type: 'token' },
    ]) {
      const response = await fetch(pageFor({ client_id: id, redirect_uri: site, ...fault }), { redirect: 'manual' });
      expect([response.status, response.headers.get('location')]).toEqual([400, null]);
      expect(await response.text()).not.toContain(site);
    }
    await hub.admin.delete(`oauth-clients/${id}`);
  });

  it("takes a client's signed assertion only if that soon expires", async () => {
    const { publicKey, privateKey } = await generateKeyPair('ES256');
    const { client_id: id } = await (
      await register({
        redirect_uris: [BACK],
        token_endpoint_auth_method: 'private_key_jwt',
        jwks: { keys: [await exportJWK(publicKey)] },
      })
    ).json();
    const errorWith = async (lifetime: string) => {
      const assertion = new SignJWT({ iss: id, sub: id, aud: hub.url, jti: randomUUID() })
        .setProtectedHeader({ alg: 'ES256' })
        .setExpirationTime(lifetime);
      const proof = {
        client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
        client_assertion: await assertion.sign(privateKey),
      };
      return (await redeem('made-up', { client_id: id, ...proof })).error;
    };
    expect([await errorWith('5m'), await errorWith('100y')]).toEqual(['invalid_grant', 'invalid_client']);
    await hub.admin.delete(`oauth-clients/${id}`);
  });

  describe('ends an authorization', () => {
    it('when a refresh token is used a second time', async () => {
      const first = await newTokens();
      const second = await refresh(first.refresh_token);
      expect(second.refresh_token).not.toBe(first.refresh_token);
      expect(await statusWith(second.access_token)).toBe(200);

      await hub.app.get(DataSource).query("UPDATE oauth_records SET used_at = used_at - interval '10 s'");
      expect((await refresh(first.refresh_token)).error).toBe('invalid_grant');
      expect([await statusWith(second.access_token), (await refresh(second.refresh_token)).error]).toEqual([
        401,
        'invalid_grant',
      ]);
      expect(await causesAudited(hub, 'authorization.refuse')).toContain('refresh token already used');
    });

    it('when a code is replayed, also at the same moment', async () => {
      const code = await newCode();
      const { access_token: token } = await redeem(code);
      expect([(await redeem(code)).error, await statusWith(token)]).toEqual(['invalid_grant', 401]);
      expect(await causesAudited(hub, 'authorization.refuse')).toContain('authorization code already consumed');

      const raced = await newCode();
      const answers = await Promise.all([1, 2, 3, 4].map(() => redeem(raced)));
      expect(answers.filter(({ status }) => status === 200).length).toBeLessThanOrEqual(1);
    });

    it.each(['access_token', 'refresh_token'])('when the client revokes its %s', async (kind) => {
      const tokens = await newTokens();
      expect((await form('revoke', { token: tokens[kind] })).status).toBe(200);
      expect([await statusWith(tokens.access_token), (await refresh(tokens.refresh_token)).error]).toEqual([
        401,
        'invalid_grant',
      ]);
    });

    it('when its user or an admin revokes it, and nobody else can', async () => {
      const [own, admins] = [await newTokens(), await newTokens(hub.admin)];
      const [ofAdmin, ofMember] = await hub.admin.items('authorizations');
      expect(ofMember).toMatchObject({ username: 'member', clientName: 'Desk', endpoint: 'dev' });
      expect((await member.items('authorizations')).map(({ id }) => id)).not.toContain(ofAdmin.id);
      expect((await member.send('DELETE', `authorizations/${ofAdmin.id}`)).status).toBe(404);

      await member.delete(`authorizations/${ofMember.id}`);
      expect([await statusWith(own.access_token), await statusWith(admins.access_token)]).toEqual([401, 200]);
      expect((await audited(hub, 'authorization.revoke'))[0]).toMatchObject({
        actorName: 'member',
        targetName: 'Desk',
      });
    });

    it('when its client is deleted', async () => {
      const { id, secret } = await hub.admin.post('oauth-clients', { name: 'Portal', redirectUris: [BACK] });
      const code = await newCode(member, { client_id: id });
      expect((await redeem(code, { client_id: id, client_secret: 'wrong' })).error).toBe('invalid_client');
      const { access_token: token } = await redeem(code, { client_id: id, client_secret: secret });
      expect(await statusWith(token)).toBe(200);
      await hub.admin.delete(`oauth-clients/${id}`);
      expect(await statusWith(token)).toBe(401);
    });
  });

  describe('refuses and audits', () => {
    it('a redirect address that the client has not registered, without going there', async () => {
      const response = await fetch(pageFor({ redirect_uri: 'http://127.0.0.1:1/elsewhere' }), { redirect: 'manual' });
      expect([response.status, response.headers.get('location')]).toEqual([400, null]);
      expect((await audited(hub, 'authorization.refuse'))[0].after).toMatchObject({
        step: 'authorize',
        code: 'invalid_redirect_uri',
      });
    });

    it.each([
      ['no PKCE', { code_challenge: '', code_challenge_method: '' }, 'invalid_request'],
      ['plain PKCE', { code_challenge: VERIFIER, code_challenge_method: 'plain' }, 'invalid_request'],
      ['the implicit flow', { response_type: 'token' }, 'unsupported_response_type'],
      ["another's resource", { resource: 'http://127.0.0.1:1/mcp' }, 'invalid_target'],
    ])('a request with %s', async (_, more, error) => {
      expect((await newSurfer().follow(pageFor(more), /\/back$/)).href).toContain(`error=${error}`);
      expect((await audited(hub, 'authorization.refuse'))[0].after.code).toBe(error);
    });

    it.each([
      ['verifier', { code_verifier: 'w'.repeat(43) }],
      ['redirect address', { redirect_uri: 'http://127.0.0.1:2/back' }],
    ])('a code with a wrong %s', async (_, more) => {
      expect((await redeem(await newCode(), more)).error).toBe('invalid_grant');
      expect((await audited(hub, 'authorization.refuse'))[0].after).toMatchObject({
        step: 'token',
        code: 'invalid_grant',
      });
    });
  });

  it('tells the client when the user declines', async () => {
    const { searchParams } = await (await openConsent(pageFor(), member)).decide({ allow: false });
    expect(Object.fromEntries(searchParams)).toMatchObject({ error: 'access_denied', state: 's', iss: hub.url });
  });

  it('takes consent only in the browser that the client has sent, and not from an API token', async () => {
    const { address } = await openConsent(pageFor(), member);
    expect((await hub.admin.problem('POST', address.split('/api/v1/')[1], { allow: true })).detail).toContain(
      'another browser',
    );
    const { token } = await member.post('tokens', {
      name: 'script',
      role: 'member',
      expiresAt: new Date(Date.now() + 60_000).toISOString(),
    });
    expect((await openConsent(pageFor(), apiAt(hub.url, token))).shown.code).toBe('forbidden');
  });

  it('bounds registrations in kind, size, number and rate', async () => {
    for (const uri of ['javascript:alert(1)', 'http://example.com/back'])
      expect((await register({ redirect_uris: [uri] })).status).toBe(400);
    expect((await register({ redirect_uris: [BACK], client_name: 'x'.repeat(20_000) })).status).toBe(413);

    await hub.admin.patch('settings', { 'oauthServer.maxClients': 3 });
    const statuses = [];
    for (let n = 0; n < 30; n++)
      statuses.push((await register({ client_name: randomUUID(), redirect_uris: [BACK] })).status);
    expect(statuses.at(-1)).toBe(429);
    const kept = await hub.admin.items('oauth-clients');
    expect(kept.length).toBeLessThanOrEqual(3);
    expect(kept.map(({ id }) => id)).toContain(clientId);
  });

  it('refuses the tokens that it has accepted once the secret key is rotated, and renews them', async () => {
    const tokens = await newTokens();
    expect(await statusWith(tokens.access_token)).toBe(200);
    await hub.app.get(KeyRotation).rotate(ACTOR);
    expect(await statusWith(tokens.access_token)).toBe(401);
    expect(await statusWith((await refresh(tokens.refresh_token)).access_token)).toBe(200);
    [hub.admin, member] = [await hub.signIn('root'), await hub.signIn('member')];
  });

  it('stops accepting its tokens when it is turned off', async () => {
    const { access_token: token } = await newTokens();
    await hub.admin.patch('settings', { 'oauthServer.enabled': false });
    expect(await statusWith(token)).toBe(401);
  });
});
