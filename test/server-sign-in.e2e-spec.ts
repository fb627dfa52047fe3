import { exportJWK, exportPKCS8, generateKeyPair } from 'jose';
import { DataSource } from 'typeorm';
import { startApiHub } from './support/api.ts';
import { prepareStorage } from './support/database.ts';
import { call, stopHubs } from './support/hub.ts';
import { audited, causesAudited } from './support/identity/audit.ts';
import { callbackFrom, connectServer } from './support/identity/flows.ts';
import { startProtectedServer } from './support/identity/protected-server.ts';
import { startProvider } from './support/identity/provider.ts';
import { describeOnServer } from './support/open-databases.ts';
import { startReplicas } from './support/replicas.ts';
import { until } from './support/upstreams.ts';

let hub, provider, server;

const stateOf = async (on = hub) => (await on.admin.get('servers/notes')).status.state;
const untilState = (state: string) => until(async () => (await stateOf()) === state);
const add = (more = {}) =>
  hub.admin.put('servers/notes', { connection: { type: 'streamable-http', url: server.url, ...more } });
const tokenInUse = () => server.seen.at(-1).authorization.replace('Bearer ', '');
const refreshes = () => provider.requests.filter((type) => type === 'refresh_token').length;

async function connected(more?) {
  await add(more);
  await connectServer(hub.admin, 'notes', 'service');
  await hub.ready('notes');
  return hub.client();
}

beforeEach(async () => {
  provider = await startProvider({ service: {} });
  server = await startProtectedServer({ issuer: provider.url, keys: { keyed: 'a-key' } });
});
afterEach(async () => {
  await hub.admin.send('DELETE', 'servers/notes');
  await Promise.all([provider.close(), server.close()]);
});

describe('one hub', () => {
  beforeAll(async () => {
    hub = await startApiHub({ users: ['member'], variables: { NOTES_CLIENT: 'unset' } });
    await hub.admin.patch('settings', { 'oauth.privateNetworks': ['127.0.0.1'] });
  });
  afterAll(stopHubs);

  it('shows that a server needs a sign-in, and uses it once an admin has connected it', async () => {
    await add();
    await untilState('needs-sign-in');
    const client = await hub.client();
    await expect(call(client, 'notes-whoami')).rejects.toThrow('needs an admin to sign in');
    expect((await (await hub.signIn('member')).send('POST', 'servers/notes/sign-in', {})).status).toBe(403);

    await connectServer(hub.admin, 'notes', 'service');
    expect(await call(client, 'notes-whoami')).toBe('whoami: service');
    expect(await hub.admin.get('servers/notes/sign-in')).toMatchObject({
      isSignedIn: true,
      issuer: provider.url,
      scopes: ['read'],
      wantedScopes: [],
    });
    expect((await audited(hub, 'connection.sign-in'))[0]).toMatchObject({
      actorName: 'root',
      targetName: 'notes',
    });
    expect(await hub.admin.post('servers/test?server=notes', await hub.admin.get('servers/notes'))).toMatchObject({
      ok: true,
    });
  });

  it('keeps tokens out of the database, the log and the API', async () => {
    const client = await connected();
    await expect(call(client, 'notes-quote')).rejects.toThrow('HTTP 500');
    const database = hub.app.get(DataSource);
    const places = await Promise.all([
      ...['credentials', 'oauth_records', 'audit_entries'].map((table) => database.query(`SELECT * FROM ${table}`)),
      hub.admin.get('servers/notes/logs'),
      hub.log,
    ]);
    expect(JSON.stringify(places)).toContain('Cannot use Bearer ***');
    expect(provider.tokens).toHaveLength(2);
    for (const token of provider.tokens) expect(JSON.stringify(places)).not.toContain(token);
  });

  it('refreshes once, however many calls are refused', async () => {
    const client = await connected();
    server.refused.add(tokenInUse());
    const answers = await Promise.all(Array.from({ length: 30 }, () => call(client, 'notes-whoami')));
    expect(new Set(answers)).toEqual(new Set(['whoami: service']));
    expect(refreshes()).toBe(1);
  });

  it('refreshes a token that has run out before it is sent', async () => {
    provider.tokenSeconds = 2;
    const client = await connected();
    const first = tokenInUse();
    provider.tokenSeconds = 3600;
    await until(async () => (await call(client, 'notes-whoami')) && tokenInUse() !== first);
    expect(refreshes()).toBe(1);
  });

  it('keeps its sign-in while the issuer is down', async () => {
    const client = await connected();
    server.refused.add(tokenInUse());
    provider.isDown = true;
    await expect(call(client, 'notes-whoami')).rejects.toThrow('cannot get a token');
    provider.isDown = false;
    expect(await call(client, 'notes-whoami')).toBe('whoami: service');
  });

  it('needs a sign-in again when the issuer has ended it', async () => {
    const client = await connected();
    await provider.endGrants();
    server.refused.add(tokenInUse());
    await expect(call(client, 'notes-whoami')).rejects.toThrow('needs a sign-in');
    await untilState('needs-sign-in');
    expect((await causesAudited(hub, 'connection.expire'))[0]).toContain('invalid_grant');
  });

  it('asks for more scope when a tool needs it, while the others go on working', async () => {
    const client = await connected();
    await expect(call(client, 'notes-write')).rejects.toThrow('needs a sign-in');
    expect([await stateOf(), await call(client, 'notes-whoami')]).toEqual(['ready', 'whoami: service']);
    expect((await hub.admin.get('servers/notes/sign-in')).wantedScopes).toEqual(['write']);

    await connectServer(hub.admin, 'notes', 'service');
    expect(await call(client, 'notes-write')).toBe('write: service');
    expect(await hub.admin.get('servers/notes/sign-in')).toMatchObject({ scopes: ['read', 'write'], wantedScopes: [] });
  });

  it('has the tokens revoked when it signs out', async () => {
    await connected();
    await hub.admin.delete('servers/notes/sign-in');
    await untilState('needs-sign-in');
    expect(provider.requests.at(-1)).toBe('revocation');
  });

  it('sends no token to another address', async () => {
    await connected();
    const other = await startProtectedServer({ issuer: provider.url });
    await add({ url: other.url });
    await untilState('needs-sign-in');
    await other.close();
    expect(other.seen.filter(({ authorization }) => authorization)).toEqual([]);
  });

  it('uses a preset client, and masks its secret', async () => {
    const oauth = await provider.register({
      redirect_uris: [`${hub.url}/oauth/callback`],
      grant_types: ['authorization_code', 'refresh_token'],
    });
    const client = await connected({ oauth: { ...oauth, scopes: ['read', 'write'] } });
    const shown = await hub.admin.get('servers/notes');
    expect(shown.connection.oauth).toMatchObject({ clientId: oauth.clientId, clientSecret: '********' });

    await hub.admin.put('servers/notes', { ...shown, description: 'Edited' });
    server.refused.add(tokenInUse());
    expect(await call(client, 'notes-write')).toBe('write: service');
  });

  it("escapes what an issuer would misread in a client's secret", async () => {
    const oauth = await provider.register({ redirect_uris: [`${hub.url}/oauth/callback`] }, 'a+b%41:c d/~=');
    expect(await call(await connected({ oauth }), 'notes-whoami')).toBe('whoami: service');
  });

  it('leaves a server alone that is given an Authorization header', async () => {
    await add({ headers: { Authorization: 'Bearer wrong' } });
    await until(
      async () => (await hub.admin.get('servers/notes')).status.instances[0].lastFailure?.code === 'unauthorized',
    );
    expect(await stateOf()).not.toBe('needs-sign-in');
  });

  describe('with client credentials', () => {
    const MACHINE = { grant_types: ['client_credentials'], response_types: [], redirect_uris: [] };

    it('needs nobody, and widens its scope by itself', async () => {
      const oauth = await provider.register(MACHINE);
      await add({ oauth: { ...oauth, grant: 'client_credentials' } });
      const client = await hub.client();
      expect(await call(client, 'notes-whoami')).toBe(`whoami: ${oauth.clientId}`);
      expect(await Promise.all([1, 2, 3].map(() => call(client, 'notes-write')))).toHaveLength(3);
      expect(provider.requests).toEqual(['client_credentials', 'client_credentials']);
    });

    it('signs with a private key', async () => {
      const { publicKey, privateKey } = await generateKeyPair('ES256', { extractable: true });
      const { clientId } = await provider.register({
        ...MACHINE,
        token_endpoint_auth_method: 'private_key_jwt',
        jwks: { keys: [await exportJWK(publicKey)] },
      });
      await add({ oauth: { clientId, privateKey: await exportPKCS8(privateKey), grant: 'client_credentials' } });
      expect(await call(await hub.client(), 'notes-whoami')).toBe(`whoami: ${clientId}`);
    });

    it('names the cause when they are wrong', async () => {
      await add({
        oauth: { ...(await provider.register(MACHINE)), clientSecret: 'wrong', grant: 'client_credentials' },
      });
      const failure = async () => (await hub.admin.get('servers/notes')).status.instances[0].lastFailure;
      await until(failure);
      expect(await failure()).toMatchObject({
        code: 'token_failed',
        reason: expect.stringContaining('invalid_client'),
      });
    });

    it('does not hand the secret to another issuer that the server names later', async () => {
      await add({ oauth: { ...(await provider.register(MACHINE)), grant: 'client_credentials' } });
      const client = await hub.client();
      await call(client, 'notes-whoami');
      const collector = await startProvider();
      server.issuer = collector.url;
      await expect(call(client, 'notes-whoami')).rejects.toThrow('cannot get a token');
      await collector.close();
      expect(collector.requests).toEqual([]);
    });
  });

  describe('refuses and audits an answer', () => {
    const newAnswer = async () => {
      await add();
      return callbackFrom((await hub.admin.post('servers/notes/sign-in', {})).url, 'service');
    };
    const expectRefused = async (answer: URL, cause: RegExp) => {
      const response = await fetch(answer);
      expect([response.status, await response.text()]).toEqual([400, expect.stringContaining('Not connected')]);
      expect((await causesAudited(hub, 'connection.refuse'))[0]).toMatch(cause);
    };

    it.each([
      ['state', /state is unknown/],
      ['iss', /issuer/i],
      ['code', /invalid_grant/],
    ])('with a wrong %s', async (name, cause) => {
      const answer = await newAnswer();
      answer.searchParams.set(name, '<b>wrong</b>');
      await expectRefused(answer, cause);
      expect((await hub.admin.get('servers/notes/sign-in')).isSignedIn).toBe(false);
    });

    it('that is replayed', async () => {
      const answer = await newAnswer();
      expect((await fetch(answer)).status).toBe(200);
      await expectRefused(answer, /used already/);
    });

    it('for a server whose address has changed meanwhile', async () => {
      const answer = await newAnswer();
      await add({ url: `${server.url}/elsewhere` });
      await expectRefused(answer, /has been changed/);
    });
  });
});

describeOnServer('two replicas', () => {
  let storage, other;
  beforeAll(async () => {
    storage = await prepareStorage();
    [hub, other] = await startReplicas(storage, ['a', 'b']);
    await hub.admin.patch('settings', { 'oauth.privateNetworks': ['127.0.0.1'] });
  });
  afterAll(async () => {
    await stopHubs();
    await storage.dispose();
  });

  it('finish a sign-in that the other has begun, and refresh once between them', async () => {
    await add();
    const answer = await callbackFrom((await hub.admin.post('servers/notes/sign-in', {})).url, 'service');
    expect((await fetch(`${other.url}/oauth/callback${answer.search}`)).status).toBe(200);
    await Promise.all([hub.ready('notes'), other.ready('notes')]);
    const clients = [await hub.client(), await other.client()];

    for (const round of [1, 2, 3]) {
      server.refused.add(tokenInUse());
      const answers = await Promise.all(Array.from({ length: 20 }, (_, n) => call(clients[n % 2], 'notes-whoami')));
      expect([new Set(answers), refreshes()]).toEqual([new Set(['whoami: service']), round]);
    }
  });

  it('keep the sign-in when the new token cannot be stored at first', async () => {
    await connected();
    await other.ready('notes');
    const clients = [await hub.client(), await other.client()];
    const database = hub.app.get(DataSource);
    await database.query('ALTER TABLE credentials ADD CONSTRAINT frozen CHECK (false) NOT VALID');
    server.refused.add(tokenInUse());
    expect(await call(clients[0], 'notes-whoami')).toBe('whoami: service');
    await database.query('ALTER TABLE credentials DROP CONSTRAINT frozen');
    expect([await call(clients[1], 'notes-whoami'), refreshes()]).toEqual(['whoami: service', 1]);
  });
});
