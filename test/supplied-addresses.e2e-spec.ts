import { startApiHub } from './support/api.ts';
import { stopHubs } from './support/hub.ts';
import { causesAudited } from './support/identity/audit.ts';
import { startProtectedServer } from './support/identity/protected-server.ts';
import { FIRST, resolvingBy, SECOND, sendJson, startSite } from './support/identity/sites.ts';
import { serve } from './support/loopback.ts';
import { until } from './support/upstreams.ts';

const BACK = 'http://127.0.0.1:1/back';
const LIMIT = 512 * 1024;

let hub, site, bystander, lookUp;
let serial = 0;
const strayRequests = [];
const servers = [];

const allow = (...networks: string[]) => hub.admin.patch('settings', { 'oauth.privateNetworks': networks });
const redirectTo = (location: string) => (response) => response.writeHead(302, { location }).end();

/** Makes the hub begin a sign-in to a server. Resolves with why it cannot, if so. */
async function signInAt(server, oauth = {}) {
  servers.push(server);
  const name = `server-${++serial}`;
  const connection = { type: 'streamable-http', url: server.url, oauth: { clientId: 'hub', ...oauth } };
  await hub.admin.put(`servers/${name}`, { enabled: false, connection });
  const { status, json } = await hub.admin.send('POST', `servers/${name}/sign-in`, {});
  return status < 300 ? undefined : json.detail;
}

// Each gives a new document, its path, and `visit`, which has the hub read it and resolves with the cause of a refusal.
function issuerMetadata(origin = site.url) {
  const tenant = `tenant-${++serial}`;
  const issuer = `${origin}/${tenant}`;
  const document = {
    issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    response_types_supported: ['code'],
    code_challenge_methods_supported: ['S256'],
  };
  const visit = async (oauth?) => signInAt(await startProtectedServer({ issuer }), oauth);
  return published({ path: `/.well-known/oauth-authorization-server/${tenant}`, document, visit });
}

function clientDocument(origin = site.url) {
  const path = `/client-${++serial}.json`;
  const document = { client_id: origin + path, client_name: 'Desk assistant', redirect_uris: [BACK] };
  const query = new URLSearchParams({
    client_id: document.client_id,
    redirect_uri: BACK,
    response_type: 'code',
    code_challenge: 'c'.repeat(43),
    code_challenge_method: 'S256',
  });
  async function visit() {
    const response = await fetch(`${hub.url}/oauth/authorize?${query}`, { redirect: 'manual' });
    if (response.headers.get('location')?.includes('/consent/')) return undefined;
    // What the hub finds in its network is for its admins.
    expect([response.status, await response.text()]).toEqual([400, expect.not.stringContaining('127.0.0')]);
    return (await causesAudited(hub, 'authorization.refuse')).find((cause) => cause.includes(path)) ?? 'not audited';
  }
  return published({ path, document, visit });
}

function published(subject) {
  site.pages[subject.path] = subject.document;
  return subject;
}

beforeAll(async () => {
  hub = await startApiHub({ instantiate: resolvingBy(() => lookUp()) });
  await hub.admin.patch('settings', { 'oauthServer.enabled': true });
  site = await startSite();
  bystander = await serve((request, response) => (strayRequests.push(request.url), response.end()));
});
beforeEach(async () => {
  lookUp = () => [FIRST];
  site.connections.length = site.requests.length = 0;
  await allow(FIRST);
});
afterEach(() => expect(strayRequests).toEqual([]));
afterAll(async () => {
  await stopHubs();
  await Promise.all([site, bystander, ...servers].map((one) => one.close()));
});

describe.each([
  ['the issuer that a server names', issuerMetadata],
  ["a client's metadata document", clientDocument],
])('%s', (_, prepare) => {
  it('is not reached at a private address until an admin allows its network', async () => {
    const { visit, path } = prepare();
    await allow();
    expect(await visit()).toContain('127.0.0.1 is a private address, and outside the setting oauth.privateNetworks');
    expect(site.connections).toEqual([]);

    await allow('127.0.0.0/8');
    expect(await visit()).toBeUndefined();
    expect(site.requests).toEqual([path]);
  });

  it.each(['127.0.0.2', '2130706434', '[::ffff:127.0.0.2]'])('is not reached at the address %s', async (host) => {
    expect(await prepare(site.url.replace('localhost', host)).visit()).toContain('is a private address');
    expect(site.connections).toEqual([]);
  });

  it('is not reached if one of its addresses is barred', async () => {
    lookUp = () => [FIRST, SECOND];
    expect(await prepare().visit()).toContain('127.0.0.2 is a private address');
    expect(site.connections).toEqual([]);
  });

  it('is reached at the address that was checked, whatever its name says by then', async () => {
    await allow(SECOND);
    const answers = [SECOND];
    lookUp = () => [answers.pop() ?? FIRST];
    expect(await prepare().visit()).toBeUndefined();
    expect(site.connections).toEqual([SECOND]);
  });

  it('is read up to a size, though it never ends', async () => {
    const { visit, path } = prepare();
    let isCutOff = false;
    site.pages[path] = (response) => response.on('close', () => (isCutOff = true)).write(' '.repeat(LIMIT + 1));
    expect(await visit()).toContain(`over ${LIMIT} bytes`);
    await until(() => isCutOff);
  });

  it('cannot redirect to another origin, even an allowed one', async () => {
    const { visit, path } = prepare();
    site.pages[path] = redirectTo(`${bystander.url}/private`);
    expect(await visit()).toContain('it redirects');
  });
});

describe('discovery', () => {
  function behindRedirects(count: number) {
    const { visit, path, document } = issuerMetadata();
    const at = (step: number) => path + '/next'.repeat(step);
    for (let step = 0; step < count; step++) site.pages[at(step)] = redirectTo(at(step + 1));
    site.pages[at(count)] = document;
    return visit();
  }

  it('follows three redirects, and no more', async () => {
    expect(await behindRedirects(3)).toBeUndefined();
    expect(await behindRedirects(4)).toContain('more than 3 times');
  });

  it('checks the address anew after a redirect', async () => {
    const answers = [FIRST];
    lookUp = () => [answers.pop() ?? SECOND];
    expect(await behindRedirects(1)).toContain('127.0.0.2 is a private address');
    expect(site.connections).toEqual([FIRST]);
  });

  it("does not follow a challenge to another port of the server's own host", async () => {
    await allow();
    const challenge = { 'www-authenticate': `Bearer resource_metadata="${bystander.url}/private"` };
    const server = await serve((_, response) => response.writeHead(401, challenge).end());
    expect(await signInAt(server)).toContain('127.0.0.1 is a private address');
  });

  it('does not register at a private address that the metadata names', async () => {
    await allow(SECOND);
    lookUp = () => [SECOND];
    const { visit, document } = issuerMetadata();
    document.registration_endpoint = `${bystander.url}/private`;
    expect(await visit({ clientId: undefined })).toContain('127.0.0.1 is a private address');
  });

  it('reaches a private issuer that an admin has named', async () => {
    await allow();
    const { visit, document } = issuerMetadata();
    expect(await visit({ issuer: document.issuer })).toBeUndefined();
  });
});

it('checks the address that a description names at each call, and goes there', async () => {
  const paths = { '/ping': { get: { operationId: 'ping', responses: {} } } };
  const description = { openapi: '3.0.0', info: { title: 'Named', version: '1' }, servers: [{ url: site.url }], paths };
  const publisher = await serve((_request, response) => sendJson(response, description));
  servers.push(publisher);
  site.pages['/ping'] = {};
  await hub.admin.put('servers/named?wait=ready', { connection: { type: 'openapi', openapi: { url: publisher.url } } });
  const ping = () => hub.admin.send('POST', 'catalog/call-tool', { name: 'named-ping' });

  lookUp = () => [SECOND];
  expect((await ping()).json.detail).toContain('address cannot be used');
  expect(site.connections).toEqual([]);
  await allow(SECOND);
  expect([(await ping()).status, site.connections]).toEqual([200, [SECOND]]);
});

it("follows no redirect to a client's document, even within its site", async () => {
  const { visit, path, document } = clientDocument();
  Object.assign(site.pages, { [path]: redirectTo('/upload'), '/upload': document });
  expect(await visit()).toContain('it redirects');
  expect(site.requests).not.toContain('/upload');
});

it('gives up on an answer that drips, and on a name that is never resolved', async () => {
  const [issuer, client, unresolved] = [issuerMetadata(), clientDocument(), clientDocument()];
  let open = 0;
  site.pages[issuer.path] = site.pages[client.path] = (response) => {
    const drip = setInterval(() => response.write(' '), 100);
    open++;
    response.on('close', () => (clearInterval(drip), open--));
  };
  const dripping = [issuer.visit(), client.visit()];
  await until(() => site.requests.length === 2);
  lookUp = () => new Promise(() => undefined);
  const late = expect.stringContaining('no answer in time');
  expect([await dripping[1], await unresolved.visit(), await dripping[0]]).toEqual([late, late, late]);
  await until(() => open === 0);
});
