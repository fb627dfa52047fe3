import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { apiAt } from '../support/api.ts';
import { run, stopCommands, TOOLWAY } from '../support/command.ts';
import { prepareBareStorage } from '../support/database.ts';
import { bearer, fixture, textOf } from '../support/hub.ts';
import { connectServer, openConsent, signInBySso } from '../support/identity/flows.ts';
import { connectByOAuth, oauthMemory } from '../support/identity/oauth-client.ts';
import { startProtectedServer } from '../support/identity/protected-server.ts';
import { startProvider } from '../support/identity/provider.ts';
import { startSite } from '../support/identity/sites.ts';
import { nodeRelease } from '../support/programs.ts';
import { post, STATELESS, toolCall } from '../support/wire.ts';

const DOWNLOAD_MS = 300_000;

const BACK = 'http://127.0.0.1:1/back';

let storage, provider, notes, site;

/** A user comes by single sign-on, and lets each kind of client use a server that the hub has signed in to. */
async function expectOAuthToWork(url: string, password: string) {
  const admin = apiAt(url, (await apiAt(url).post('auth/login', { username: 'admin', password })).token);
  await admin.patch('settings', {
    ...(await provider.ssoSettingsFor(url)),
    'sso.adminGroups': ['staff'],
    'oauthServer.enabled': true,
    'oauth.privateNetworks': ['127.0.0.1'],
    'tokenIssuer.enabled': true,
    'tokenIssuer.issuer': provider.url,
  });
  await admin.put('servers/notes', { connection: { type: 'auto', url: notes.url } });
  await connectServer(admin, 'notes', 'someone');
  const user = await signInBySso(url, 'someone');

  const whoami = { name: 'notes-whoami', arguments: {} };
  const documentUrl = `${site.url}/client.json`;
  site.pages['/client.json'] = { client_id: documentUrl, client_name: 'Hosted assistant', redirect_uris: [BACK] };
  for (const clientMetadataUrl of [undefined, documentUrl]) {
    const memory = oauthMemory(BACK, { clientMetadataUrl });
    const client = await connectByOAuth(`${url}/mcp`, memory, async (page) => (await openConsent(page, user)).decide());
    // Both the client and the hub must renew their tokens.
    memory.kept.tokens.access_token = 'lost';
    for (const token of provider.tokens) notes.refused.add(token);
    expect(textOf(await client.callTool(whoami))).toBe('whoami: someone');
    await client.close();
    const body = new URLSearchParams({
      client_id: memory.kept.client.client_id,
      token: memory.kept.tokens.refresh_token,
    });
    expect((await fetch(`${url}/oauth/revoke`, { method: 'POST', body })).status).toBe(200);
  }

  await admin.post('teams', { name: 'staff', providerGroups: ['staff'], grant: { all: true } });
  const token = await provider.sign({ sub: 'another', aud: `${url}/mcp`, groups: ['staff'] });
  const { json } = await post(`${url}/mcp`, toolCall(whoami.name), { ...bearer(token), ...STATELESS });
  expect(textOf(json.result)).toBe('whoami: someone');
}

beforeAll(async () => {
  [provider, site] = await Promise.all([startProvider({ someone: { groups: ['staff'] } }), startSite()]);
  notes = await startProtectedServer({ issuer: provider.url });
});
afterAll(() => Promise.all([provider.close(), notes.close(), site.close()]));
beforeEach(async () => (storage = await prepareBareStorage()));
afterEach(async () => {
  await stopCommands();
  await storage.dispose();
});

// The oldest release that `engines` admits, and one of the next line.
test.each(['20.19.0', '22.12.0'])(
  'the built hub starts, relays a call and speaks OAuth on Node %s',
  async (version) => {
    const cwd = storage.dataDir;
    const node = await nodeRelease(version, cwd);

    await writeFile(join(cwd, 'mcp_settings.json'), JSON.stringify({ mcpServers: { a: fixture() } }));
    const variables = { ...storage.variables, NODE_EXTRA_CA_CERTS: site.certFile };
    const hub = run(node, [TOOLWAY, 'start', '--data-dir', cwd], { cwd, variables });
    const address = await hub.printed(/running at (\S+)/);
    const url = `${address}/mcp/$smart`;
    const headers = { ...bearer(await hub.printed(/MCP key +(\S+)/)), ...STATELESS };
    const call = async (name, args) => textOf((await post(url, toolCall(name, args), headers)).json.result);
    expect(await call('call_tool', { toolName: 'a-echo', arguments: { text: 'hi' } })).toBe('hi');
    expect(JSON.parse(await call('search_tools', { query: 'echo' })).tools[0].name).toBe('a-echo');
    await expectOAuthToWork(address, await hub.printed(/Password +(\S+)/));
    expect(await hub.stop()).toBe(0);
    // oidc-provider writes its notices to stdout, where `start --stdio` speaks MCP, and its warnings among the log.
    expect(hub.stdout).not.toContain('oidc-provider');
    const log = hub.stderr.trimEnd().split('\n');
    expect(log.filter((line) => !/^\{"level":"(info|warn)"/.test(line))).toEqual([]);
  },
  DOWNLOAD_MS,
);
