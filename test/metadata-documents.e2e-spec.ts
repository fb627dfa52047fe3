import { startApiHub } from './support/api.ts';
import { call, fixture, stopHubs } from './support/hub.ts';
import { openConsent } from './support/identity/flows.ts';
import { connectByOAuth, oauthMemory } from './support/identity/oauth-client.ts';
import { FIRST, resolvingBy, startSite } from './support/identity/sites.ts';
import { until } from './support/upstreams.ts';

const BACK = 'http://127.0.0.1:1/back';

let hub, site;
let serial = 0;

/** The address of a new document. */
function publish(more = {}) {
  const path = `/client-${++serial}.json`;
  site.pages[path] = { client_id: site.url + path, client_name: 'Hosted assistant', redirect_uris: [BACK], ...more };
  return site.url + path;
}

async function refusalOf(clientId: string, redirectUri = BACK) {
  const query = new URLSearchParams({
    client_id: clientId,
    redirect_uri: redirectUri,
    response_type: 'code',
    code_challenge: 'c'.repeat(43),
    code_challenge_method: 'S256',
  });
  const response = await fetch(`${hub.url}/oauth/authorize?${query}`, { redirect: 'manual' });
  expect([response.status, response.headers.get('location')]).toEqual([400, null]);
  return response.text();
}

beforeAll(async () => {
  hub = await startApiHub({ config: { mcpServers: { a: fixture() } }, instantiate: resolvingBy(() => [FIRST]) });
  await hub.admin.patch('settings', { 'oauthServer.enabled': true, 'oauth.privateNetworks': [FIRST] });
  site = await startSite();
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await site.close();
});

describe('a client with a metadata document', () => {
  it('signs in, calls and renews its token without registering, whatever else it says that it can do', async () => {
    const id = publish({
      scope: 'files',
      grant_types: ['authorization_code', 'refresh_token', 'urn:ietf:params:oauth:grant-type:device_code'],
    });
    const memory = oauthMemory(BACK, { clientMetadataUrl: id });
    const client = await connectByOAuth(`${hub.url}/mcp/a`, memory, async (page) => {
      const consent = await openConsent(page, hub.admin);
      expect(consent.shown).toMatchObject({ client: { id, name: 'Hosted assistant', source: 'document' } });
      return consent.decide();
    });
    expect(await call(client, 'echo', { text: 'hello' })).toBe('hello');

    const first = memory.kept.tokens.refresh_token;
    memory.kept.tokens.access_token = 'lost';
    expect(await call(client, 'echo', { text: 'again' })).toBe('again');
    await client.close();
    expect(memory.kept.tokens.refresh_token).not.toBe(first);
    expect(await hub.admin.items('oauth-clients')).toEqual([]);
    expect(site.requests).toEqual([new URL(id).pathname]);
  });

  it.each([
    ["another's client_id", () => ({ client_id: publish() }), 'client_id does not match'],
    ['no client_id', () => ({ client_id: undefined }), 'client_id does not match'],
    ['other redirect addresses', () => ({ redirect_uris: [`${BACK}/elsewhere`] }), 'redirect_uri did not match'],
    ['no redirect address', () => ({ redirect_uris: undefined }), 'redirect_uris'],
    ['a secret', () => ({ client_secret: 'public' }), 'must not contain client_secret'],
    ['a method that needs a secret', () => ({ token_endpoint_auth_method: 'client_secret_post' }), 'shared-secret'],
  ])('is refused if that has %s', async (_, fields, cause) => {
    expect(await refusalOf(publish(fields()))).toContain(cause);
  });

  it('is refused if that is missing or is not JSON', async () => {
    site.pages['/page'] = (response) => response.end('<p>Welcome');
    for (const path of ['/nothing', '/page']) expect(await refusalOf(site.url + path)).toContain('fetch failed');
  });

  it('is not looked up over http, or while oauthServer.metadataDocuments is off', async () => {
    site.connections.length = 0;
    expect(await refusalOf(publish().replace('https', 'http'))).toContain('client is invalid');
    await hub.admin.patch('settings', { 'oauthServer.metadataDocuments': false });
    expect(await refusalOf(publish())).toMatch(/client is invalid.*forget its sign-in/);
    await hub.admin.patch('settings', { 'oauthServer.metadataDocuments': true });
    expect(site.connections).toEqual([]);
  });
});

describe("the hub's own document", () => {
  const own = () => fetch(`${hub.url}/oauth/client.json`);

  it('is not there until an admin says where it is published', async () => {
    expect((await own()).status).toBe(404);
  });

  it('signs it in to another hub, which reads it', async () => {
    const other = await startApiHub({
      config: { mcpServers: { b: fixture() } },
      instantiate: resolvingBy(() => [FIRST]),
    });
    const id = `${site.url}/oauth/client.json`;
    await other.admin.patch('settings', { 'oauthServer.enabled': true, 'oauth.privateNetworks': [FIRST] });
    await hub.admin.patch('settings', { 'oauth.clientMetadataUrl': id });
    // As a proxy that ends TLS would serve it.
    const document = (site.pages['/oauth/client.json'] = await (await own()).json());
    expect(document).toMatchObject({ client_id: id, redirect_uris: [`${hub.url}/oauth/callback`] });

    await hub.admin.put('servers/other', { connection: { type: 'auto', url: `${other.url}/mcp/b` } });
    await until(async () => (await hub.admin.get('servers/other')).status.state === 'needs-sign-in');
    const consent = await openConsent((await hub.admin.post('servers/other/sign-in', {})).url, other.admin);
    expect(consent.shown.client).toEqual({ id, name: 'Toolway', source: 'document' });
    expect((await fetch(await consent.decide({ allow: true }, /\/oauth\/callback$/))).status).toBe(200);
    await hub.ready('other');
    expect(await call(await hub.client(), 'other-echo', { text: 'far' })).toBe('far');
  });
});
