import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { exportJWK, exportPKCS8, generateKeyPair } from 'jose';
import { request } from 'undici';
import { checkRunningHub } from '../apps/cli/src/doctor/running-hub.ts';
import { connect } from '../apps/cli/src/hub/connect.ts';
import { apiAt, inAnHour, PASSWORD, startApiHub } from './support/api.ts';
import { cliOn } from './support/cli.ts';
import { stopCommands, toolway, TOOLWAY } from './support/command.ts';
import { bearer, call, fixture, stopHubs } from './support/hub.ts';
import { callbackFrom, openConsent, signInBySso } from './support/identity/flows.ts';
import { connectByOAuth, oauthMemory } from './support/identity/oauth-client.ts';
import { startProtectedServer } from './support/identity/protected-server.ts';
import { startProvider } from './support/identity/provider.ts';
import { freePort } from './support/loopback.ts';
import { until } from './support/upstreams.ts';

const BACK = 'http://127.0.0.1:1/back';
const like = (pattern: RegExp) => expect.stringMatching(pattern);
let hub, provider, server, cli, local, ann, annsApi, annsKey;

/** A command that waits for a browser, and the address that it has printed. */
async function begin(words: string, on = cli) {
  const command = toolway(words.split(' '), { cwd: hub.storage.dataDir, variables: on.env });
  return { command, url: await command.printed(/^(http\S+)\n/) };
}

const textsOf = (checks) =>
  Object.fromEntries(
    checks.map(({ check, outcome, detail, remedy = '' }) => [check, `${outcome}: ${detail} ${remedy}`]),
  );
const doctor = async () => textsOf(JSON.parse((await cli.run('doctor --json')).stdout).checks);
/** The part of `doctor` that asks the hub, without the seconds that the rest takes to load. */
const examine = async () => textsOf(await checkRunningHub(local));

const whoami = async (key: string) => call(await hub.connect('/mcp', bearer(key)), 'notes-whoami');

beforeAll(async () => {
  provider = await startProvider({ service: {}, first: {}, 'id-of-bo': { groups: ['staff'] } });
  server = await startProtectedServer({ issuer: provider.url, keys: { second: 'key-2' } });
  const config = { systemConfig: { oauth: { privateNetworks: ['127.0.0.1'] } } };
  hub = await startApiHub({ config, users: ['ann'], variables: { BASE_PATH: '/hub' } });
  await hub.admin.patch('users/ann', { grant: { all: true } });
  annsApi = await hub.signIn('ann');
  annsKey = (await annsApi.post('keys', { name: 'hers', grant: { all: true } })).token;
  const { token } = await annsApi.post('tokens', { name: 'laptop', role: 'member', expiresAt: inAnHour() });
  cli = cliOn(hub.storage.dataDir);
  local = await connect({ dataDir: hub.storage.dataDir });
  ann = cliOn(hub.storage.dataDir, { TOOLWAY_URL: hub.url, TOOLWAY_TOKEN: token });
});
afterEach(async () => {
  await stopCommands();
  await hub.admin.send('DELETE', 'servers/notes?force=true');
});
afterAll(async () => {
  await stopHubs();
  await Promise.all([provider.close(), server.close()]);
});

describe("the hub's sign-in at a server", () => {
  test('is asked for, made in a browser, widened and ended', async () => {
    await cli.fails(`install notes ${server.url} --wait`, 1, /needs a sign-in.*toolway servers connect/);
    const [status, checks] = await Promise.all([cli.ok('status'), examine()]);
    expect(status).toMatch(/^notes +auto +needs-sign-in /m);
    expect(checks['Server notes']).toMatch(/^failure: .*`toolway servers connect notes`/);

    const first = await begin('servers connect notes');
    expect(new URL(first.url).searchParams.get('redirect_uri')).toBe(`${hub.url}/oauth/callback`);
    await fetch(await callbackFrom(first.url, 'service'));
    expect([await first.command.exitCode, first.command.stderr]).toEqual([0, like(/It is ready, and has 4 tools/)]);
    const client = await hub.client();
    expect(await call(client, 'notes-whoami')).toBe('whoami: service');

    await call(client, 'notes-write').catch(() => undefined);
    const [shown, wanting] = await Promise.all([cli.ok('servers show notes'), examine()]);
    expect(shown).toMatch(/^Signed in +at http.*^Scopes +read$.*^Wanted scopes +write;/ms);
    expect(wanting['Server notes']).toMatch(/^warning: .*more scope: write/);

    // The sign-in that the hub has does not pass for the new one.
    const second = await cli.run('servers connect notes --no-open --wait-timeout 1');
    expect([second.code, second.stderr]).toEqual([1, like(/Gave up after 1 s/)]);
    await fetch(await callbackFrom(second.stdout.trim(), 'service'));
    expect(await call(client, 'notes-write')).toBe('write: service');

    await cli.ok('servers disconnect notes');
    expect((await hub.admin.get('servers/notes/sign-in')).isSignedIn).toBe(false);
  });

  test('comes back to PUBLIC_URL, and can be left to the browser', async () => {
    const config = { mcpServers: { notes: { url: server.url, oauth: { issuer: provider.url } } } };
    const other = await startApiHub({ config, variables: { PUBLIC_URL: 'https://hub.example.com/x' } });
    const { url } = await cliOn(other.storage.dataDir).json('servers connect notes --no-open --no-wait');
    expect(new URL(url).searchParams.get('redirect_uri')).toBe('https://hub.example.com/x/oauth/callback');
    await other.stop();
  });

  test('takes client credentials, whose secret is never on the command line', async () => {
    const machine = { grant_types: ['client_credentials'], response_types: [], redirect_uris: [] };
    const { clientId, clientSecret } = await provider.register(machine);
    const adding = `install notes ${server.url} --oauth-grant client_credentials --oauth-client-id=${clientId}`;
    const refused = await cli.run(`${adding} --oauth-client-secret typed-secret`);
    expect([refused.code, refused.stderr]).toEqual([2, like(/^--oauth-client-secret takes(?!.*typed-secret)/)]);
    await cli.ok(`${adding} --oauth-scope read --oauth-client-secret - --wait`, { input: `${clientSecret}\n` });
    const client = await hub.client();
    expect(await call(client, 'notes-whoami')).toBe(`whoami: ${clientId}`);
    await cli.fails('servers connect notes', 1, /need no sign-in/);

    const { privateKey, publicKey } = await generateKeyPair('RS256', { extractable: true });
    const jwks = { keys: [await exportJWK(publicKey)] };
    const keyed = await provider.register({ ...machine, token_endpoint_auth_method: 'private_key_jwt', jwks });
    await cli.ok(`servers set notes --oauth-client-id=${keyed.clientId} --oauth-private-key - --wait`, {
      input: await exportPKCS8(privateKey),
    });
    expect(await call(client, 'notes-whoami')).toBe(`whoami: ${keyed.clientId}`);
    expect(await cli.ok('servers show notes')).toMatch(
      /^OAuth +client credentials; client \S+ with a key; scopes read$/m,
    );

    expect((await cli.json('servers set notes --oauth-client-secret ${SECRET}')).connection.oauth).toEqual({
      grant: 'client_credentials',
      clientId: keyed.clientId,
      clientSecret: '${SECRET}',
      scopes: ['read'],
    });
    expect((await cli.json('servers set notes --no-oauth')).connection.oauth).toBeUndefined();
    await cli.fails('install other never-run --oauth-client-id x', 2, /is a command/);
  });
});

describe("a user's own connection", () => {
  test('is signed in to, listed for admins, and ended by one', async () => {
    await cli.ok(`install notes ${server.url} --per-user-oauth`);
    const { command, url } = await begin('connections connect notes --no-open', ann);
    const { headers } = await request(await callbackFrom(url, 'first'));
    // What the console does with the address that the browser ends on.
    await annsApi.post('connections/callback', { query: new URL(String(headers.location)).hash.slice(1) });
    expect([await command.exitCode, command.stderr]).toEqual([0, like(/has 4 tools for you/)]);
    expect(await whoami(annsKey)).toBe('whoami: first');

    const [listed, users, checks] = await Promise.all([
      cli.ok('list'),
      cli.ok('servers connections notes'),
      examine(),
      cli.fails('servers connect notes', 1, /by themselves/),
      cli.fails('servers disconnect notes', 2, /--user/),
      ann.fails('connections set notes', 1, /takes a sign-in/),
    ]);
    expect([listed, users]).toEqual([like(/^notes .*\(per user\)/m), like(/^ann +yes /m)]);
    expect(checks['Server notes']).toMatch(/^ok: each user brings a sign-in/);
    await cli.ok('servers disconnect notes --user ann');
    expect(await ann.ok('connections list')).toMatch(/^notes +not-connected +a sign-in$/m);
  });

  test('takes a header from stdin, and is removed', async () => {
    await cli.ok(['install', 'notes', server.url, '--per-user-header', 'X-Api-Key']);
    await ann.fails('connections set notes', 2, /no terminal/);
    await ann.ok('connections set notes --stdin', { input: 'key-2\n' });
    expect(await whoami(annsKey)).toBe('whoami: second');
    expect(await ann.ok('connections show notes')).toMatch(/^State +connected$.*^X-Api-Key +yes +yes$/ms);
    await ann.ok('connections remove notes');
    expect((await annsApi.get('connections/notes')).state).toBe('not-connected');

    await hub.admin.patch('servers/notes', { perUser: { headers: [{ name: 'X-Api-Key', description: 'Yours' }] } });
    const changing = ['--per-user-header', 'X-Api-Key', '--per-user-header', 'Authorization: Bearer'];
    expect((await cli.json(['servers', 'set', 'notes', ...changing])).perUser.headers).toMatchObject([
      { name: 'X-Api-Key', description: 'Yours', prefix: '' },
      { name: 'Authorization', prefix: 'Bearer ' },
    ]);
    expect((await cli.json('servers set notes --no-per-user')).perUser).toBeUndefined();
  });

  describe('to a process', () => {
    const valueOf = async (name) =>
      JSON.parse(await call(await hub.connect('/mcp', bearer(annsKey)), 'notes-env'))[name];
    beforeEach(() => {
      const { command, args } = fixture();
      return cli.ok(['install', 'notes', '--per-user-env', 'TOKEN', '--per-user-env', 'TEAM', '--', command, ...args]);
    });

    test("takes the shell's variables", async () => {
      const variables = { TOKEN: 'her-token', MINE: 'her-team' };
      await ann.ok('connections set notes --from-env TOKEN --from-env TEAM=MINE', { variables });
      expect([await valueOf('TOKEN'), await valueOf('TEAM')]).toEqual(['her-token', 'her-team']);
      await ann.fails('connections set notes --stdin PATH', 2, /takes: TOKEN, TEAM/);
      expect((await ann.run('connections set notes --unset TEAM')).stderr).toContain('still needs TEAM');
    });

    const hasTerminal = process.platform === 'linux' && spawnSync('script', ['--version']).status === 0;
    (hasTerminal ? test : test.skip)('asks at a terminal, and shows no answer', async () => {
      const line = `"${process.execPath}" "${TOOLWAY}" connections set notes`;
      const terminal = spawn('script', ['-qec', line, '/dev/null'], { env: ann.env });
      let screen = '';
      terminal.stdout.on('data', (text) => (screen += text));
      const closed = once(terminal, 'close');
      await until(() => screen.includes('TOKEN: '));
      terminal.stdin.write('typed-token\rtyped-team\r');
      expect([(await closed)[0], screen]).toEqual([0, expect.not.stringContaining('typed-')]);
      expect(await valueOf('TEAM')).toBe('typed-team');
    });
  });

  test('is refused to the local admin, who is no user', async () => {
    await hub.admin.put('servers/notes', { connection: { type: 'auto', url: server.url }, perUser: { oauth: true } });
    await cli.fails('connections list', 4, /local admin is no user.*tokens add/);
    for (const [method, path, body] of [
      ['GET', 'notes'],
      ['PATCH', 'notes/values', {}],
      ['POST', 'notes/sign-in'],
      ['POST', 'callback', { query: '' }],
      ['DELETE', 'notes'],
    ]) {
      await expect(local.call(method, `connections/${path}`, { body })).rejects.toMatchObject({ code: 'forbidden' });
    }
  });
});

test('a client is registered, authorized, revoked and removed', async () => {
  await hub.admin.patch('settings', { 'oauthServer.enabled': true });
  await cli.fails('oauth-clients add desk', 2, /--redirect-uri/);
  const [, id, secret] = /^Id +(\S+)\nSecret +(\S+)\n$/.exec(
    await cli.ok(`oauth-clients add desk --redirect-uri ${BACK}`),
  );
  const memory = oauthMemory(BACK);
  memory.kept.client = { client_id: id, client_secret: secret };
  const client = await connectByOAuth(`${hub.url}/mcp`, memory, async (page) =>
    (await openConsent(page, annsApi)).decide(),
  );
  await client.close();

  const [clients, hers, roots] = await Promise.all([
    cli.ok('oauth-clients list'),
    ann.ok('authorizations list'),
    cli.json('authorizations list --user root'),
  ]);
  expect([clients, roots]).toEqual([like(new RegExp(`^${id} +desk +an admin +yes +1 `, 'm')), []]);
  const [, authorization] = /^(\S+) +ann +\/mcp .* desk$/m.exec(hers);
  await ann.ok(`authorizations revoke ${authorization}`);
  expect((await hub.callWith(memory.kept.tokens.access_token, 'any')).status).toBe(401);
  await Promise.all([
    cli.fails('oauth-clients remove -an-id', 5, /no OAuth client/),
    cli.ok(`oauth-clients remove ${id}`),
  ]);
  expect(await hub.admin.items('oauth-clients')).toEqual([]);
});

test('doctor tells a token issuer that is misspelled', async () => {
  const findingFor = async (issuer) => {
    await hub.admin.patch('settings', { 'tokenIssuer.enabled': true, 'tokenIssuer.issuer': issuer });
    return (await examine())['Token issuer'];
  };
  expect(await findingFor(provider.url)).toMatch(/^ok/);
  expect(await findingFor(`${provider.url}/`)).toMatch(/^failure: .*calls itself/);
  expect(await findingFor(`${provider.url}/realms/typo`)).toMatch(/^failure: .*no metadata/);
  expect(await findingFor(`http://127.0.0.1:${await freePort()}`)).toMatch(/^warning: .*ECONNREFUSED/);
  await hub.admin.patch('settings', { 'tokenIssuer.enabled': false, 'tokenIssuer.issuer': '' });
});

test('doctor does not count on the identity of an admin while single sign-on is off', async () => {
  const identity = { issuer: provider.url, subject: 'linked' };
  await hub.admin.post('users', { username: 'linked', role: 'admin', identity });
  const { Admins } = await examine();
  await hub.admin.delete('users/linked');
  expect(Admins).toMatch(/^ok: (?!.*linked).*root/);
});

describe('single sign-on', () => {
  let settings;
  beforeAll(async () => (settings = await provider.ssoSettingsFor(hub.url)));

  test("finds a user by the identity that they were given, and puts them in their group's team", async () => {
    await cli.fails('users add bo --subject id-of-bo', 2, /--issuer/);
    await hub.admin.patch('settings', { ...settings, 'sso.createUsers': false });
    await Promise.all([cli.ok('users add bo --subject id-of-bo'), cli.ok('teams add staff --provider-group staff')]);
    expect((await (await signInBySso(hub.url, 'id-of-bo')).get('auth/me')).username).toBe('bo');
    expect(await Promise.all([cli.ok('users show bo'), cli.ok('teams show staff')])).toEqual([
      like(/^Password +none\nIdentity +id-of-bo at http/m),
      like(/^Members +bo\nProvider groups +staff$/m),
    ]);
    expect(
      await Promise.all([cli.json('users set bo --no-identity'), cli.json('teams set staff --no-provider-groups')]),
    ).toMatchObject([{ identity: null }, { providerGroups: [] }]);
  });

  test("leaves a way back from the hub's machine when passwords are off and the provider is down", async () => {
    await hub.admin.patch('settings', { ...settings, 'signIn.passwords': false });
    expect(await examine()).toMatchObject({ 'Single sign-on': like(/^ok/), Passwords: like(/^ok: off/) });
    await hub.admin.patch('settings', { 'sso.clientId': '' });
    expect((await examine())['Single sign-on']).toMatch(/^failure: .*without sso.clientId/);

    provider.isDown = true;
    await hub.admin.patch('settings', { 'sso.clientId': 'another' });
    expect(await doctor()).toMatchObject({
      'Single sign-on': like(/^failure: The identity provider cannot be used/),
      Passwords: like(/^failure: .*nobody can sign in.*settings set signIn.passwords true/),
    });
    const { stdout, stderr } = await cli.run('users reset-password');
    expect(stderr).toContain('`toolway settings set signIn.passwords true`');
    expect((await apiAt(hub.url).send('POST', 'auth/login', { username: 'ann', password: PASSWORD })).status).toBe(403);
    await cli.ok('settings set signIn.passwords true');
    hub.admin = await hub.signIn('root', stdout.trim());
    expect((await hub.admin.get('auth/me')).role).toBe('admin');
  });
});
