import { parseConfig } from '../../parse-config.ts';

const url = 'https://wiki.example.com/mcp';
const issuer = 'https://id.example.com/realms/a';
const discoveryUrl = `${issuer}/.well-known/openid-configuration`;
const like = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));

function read(file, options = {}) {
  const text = typeof file === 'string' ? file : JSON.stringify(file);
  const { declarations, findings } = parseConfig(text, { variables: {}, ...options });
  const texts = (kind) => findings.filter((one) => one.kind === kind).map(({ text }) => text);
  const [server] = declarations.servers.entries.map(({ value }) => value);
  return {
    oauth: server?.connection.oauth,
    perUser: server?.perUser,
    users: declarations.users.entries.map(({ value }) => value),
    settings: Object.fromEntries(declarations.settings.values),
    held: declarations.settings.held,
    problems: texts('problem'),
    notes: texts('note'),
  };
}

const readEntry = (more, dialect = 'toolway') => read({ mcpServers: { wiki: { url, ...more } } }, { dialect });
const readSystem = (systemConfig, variables = {}) => read({ systemConfig }, { variables });

describe("a server's oauth", () => {
  test('is read whole in our own form, with a redirect address on loopback', () => {
    const oauth = {
      grant: 'client_credentials',
      clientId: 'hub',
      privateKey: '${KEY}',
      scopes: ['read'],
      issuer,
      authorizationEndpoint: `${issuer}/auth`,
      tokenEndpoint: `${issuer}/token`,
      redirectUri: 'http://localhost:3000/oauth/callback',
      resource: 'api://wiki',
    };
    expect(readEntry({ oauth })).toMatchObject({ oauth, notes: [], problems: [] });
  });

  test("loses MCPHub's tokens, with a note to connect again", () => {
    const found = read({
      mcpServers: {
        wiki: {
          url,
          oauth: {
            accessToken: 'stored-token',
            refreshToken: 'stored-token',
            pendingAuthorization: { state: 'stored-token' },
            dynamicRegistration: {
              enabled: true,
              issuer,
              initialAccessToken: 'stored-token',
              metadata: { scope: 'a b' },
            },
          },
        },
      },
      oauthClients: [{ clientId: 'desk', clientSecret: 'stored-token' }],
      oauthTokens: [{ accessToken: 'stored-token' }],
    });
    expect(found.oauth).toEqual({ issuer, scopes: ['a', 'b'] });
    expect(found.notes).toEqual([
      expect.stringMatching(/accessToken is never imported. Connect the server again.* 2 other places/),
      ...like('initialAccessToken is not acted on', 'oauthClients is never imported', 'oauthTokens is never imported'),
    ]);
    expect(JSON.stringify(found)).not.toContain('stored-token');
    expect(read({ mcpServers: {}, oauthClients: [], oauthTokens: [] }).notes).toEqual([]);
  });

  const REGISTER = "allows it the hub's redirect address";
  const LEFT_OUT = 'is where that client listens';
  const gemini = {
    enabled: true,
    clientId: 'id',
    clientSecret: '$SECRET',
    authorizationUrl: `${issuer}/auth`,
    tokenUrl: `${issuer}/token`,
    redirectUri: 'http://localhost:7777/oauth/callback',
  };
  const endpoints = { authorizationEndpoint: `${issuer}/auth`, tokenEndpoint: `${issuer}/token` };

  test.each([
    [
      'claude-code',
      { oauth: { clientId: 'id', callbackPort: 8080, authServerMetadataUrl: discoveryUrl, scopes: 'read write' } },
      { clientId: 'id', issuer, scopes: ['read', 'write'] },
      [REGISTER, LEFT_OUT],
    ],
    [
      'claude-code',
      { oauth: { authServerMetadataUrl: 'https://id.example.com/.well-known/oauth-authorization-server/realms/a' } },
      { issuer },
      [],
    ],
    ['claude-code', { oauth: { authServerMetadataUrl: 'https://id.example.com/meta.json' } }, {}, ['tells no issuer']],
    [
      'gemini-cli',
      { oauth: gemini, authProviderType: 'dynamic_discovery' },
      { clientId: 'id', clientSecret: '${SECRET}', ...endpoints },
      [REGISTER, LEFT_OUT],
    ],
    ['toolway', { oauth: gemini }, { clientId: 'id', clientSecret: '$SECRET', ...endpoints }, [REGISTER, LEFT_OUT]],
    ['gemini-cli', { oauth: { ...gemini, enabled: false } }, undefined, []],
    ['gemini-cli', { authProviderType: 'google_credentials' }, undefined, ['authProviderType is not acted on']],
    [
      'cursor',
      { auth: { CLIENT_ID: 'id', CLIENT_SECRET: '${env:SECRET}', scopes: ['read'] } },
      { clientId: 'id', clientSecret: '${env:SECRET}', scopes: ['read'] },
      [REGISTER],
    ],
    ['cursor', { oauth: { redirectUri: 'cursor://app/oauth/callback' } }, {}, [LEFT_OUT]],
    [
      'cursor',
      { oauth: { redirectUri: 'https://hub.example.com/oauth/callback' } },
      { redirectUri: 'https://hub.example.com/oauth/callback' },
      [],
    ],
  ])('is read from %s (%#)', (dialect, entry, oauth, notes) => {
    const found = readEntry(entry, dialect);
    expect([found.oauth, found.notes, found.problems]).toEqual([oauth, like(...notes), []]);
  });

  test.each([
    [
      { mcp: { wiki: { type: 'remote', url, oauth: { clientId: 'id', clientSecret: '{env:S}', scope: 'a b' } } } },
      { clientId: 'id', clientSecret: '${env:S}', scopes: ['a', 'b'] },
    ],
    [
      `[mcp_servers.wiki]\nurl = "${url}"\nscopes = ["a"]\noauth_resource = "api://wiki"\noauth.client_id = "id"`,
      { clientId: 'id', scopes: ['a'], resource: 'api://wiki' },
    ],
    [`mcp_servers:\n  wiki:\n    url: ${url}\n    auth: oauth\n    oauth:\n      client_id: id`, { clientId: 'id' }],
  ])('is read from a file with a wrapper of its own (%#)', (file, oauth) => {
    const found = read(file);
    expect([found.oauth, found.notes]).toEqual([oauth, like(REGISTER)]);
  });

  test.each([
    [{ oauth: { clientSecret: 'x' } }, 'wiki.oauth.clientId is required with a secret'],
    [{ oauth: { grant: 'client_credentials', clientId: 'x' } }, 'wiki.oauth.clientSecret is required for client'],
    [{ oauth: { grant: 'password' } }, 'wiki.oauth.grant must be one of'],
    [{ oauth: { issuer: 'id.example.com' } }, 'wiki.oauth.issuer must be an http'],
    [{ perUser: true }, 'wiki.perUser must be an object'],
    [{ perUser: {} }, 'wiki.perUser needs "oauth"'],
    [{ perUser: { headers: [{ name: 'Host' }] } }, 'wiki.perUser.headers[0].name is a header that the hub sets'],
    [{ perUser: { env: [{ name: 'TOKEN' }] } }, 'wiki.perUser.env is only for a stdio server'],
  ])('skips a server with %j', (entry, problem) => expect(readEntry(entry).problems).toEqual(like(problem)));
});

test('perUser is read, and a slip in it is reported', () => {
  const header = { name: 'X-Key', prefix: 'Key ', description: 'Yours', required: false };
  expect(readEntry({ perUser: { oauth: true, headers: [{ ...header, requird: true }] } })).toMatchObject({
    perUser: { oauth: true, headers: [header] },
    notes: like('headers[0].requird is not acted on'),
  });
});

test("a user's identity is read, and MCPHub's id is not taken for one", () => {
  const users = [
    { username: 'ann', identity: { issuer, subject: 12 } },
    { username: 'bo', ssoUserId: 'x1' },
    { username: 'cy', identity: { issuer } },
  ];
  expect(read({ users })).toMatchObject({
    users: [{ identity: { issuer, subject: '12' } }, { identity: undefined }],
    notes: like('ssoUserId is not acted on'),
    problems: like('users[2].identity.subject is missing'),
  });
});

describe("MCPHub's oauthServer", () => {
  const CLOSED = { 'oauthServer.dynamicRegistration': false, 'oauthServer.metadataDocuments': false };

  test('is read with no remark as MCPHub writes it', () => {
    const { settings, notes, problems } = readSystem({
      oauthServer: {
        enabled: true,
        accessTokenLifetime: 600,
        refreshTokenLifetime: 1209600,
        authorizationCodeLifetime: 300,
        requireClientSecret: false,
        allowedScopes: ['read', 'write'],
        requireState: false,
        dynamicRegistration: {
          enabled: true,
          allowedGrantTypes: ['authorization_code', 'refresh_token'],
          requiresAuthentication: false,
        },
      },
    });
    expect([notes, problems]).toEqual([[], []]);
    expect(settings).toEqual({
      'oauthServer.enabled': true,
      'oauthServer.accessTokenLifetimeMs': 600_000,
      'oauthServer.refreshTokenLifetimeMs': 1_209_600_000,
      'oauthServer.dynamicRegistration': true,
    });
  });

  test.each([
    [{ dynamicRegistration: { enabled: false } }, []],
    [{ dynamicRegistration: { enabled: true, requiresAuthentication: true } }, ['requiresAuthentication is obeyed']],
    [{ dynamicRegistration: { allowedGrantTypes: ['authorization_code'] } }, ['allowedGrantTypes is obeyed']],
    [{ requireClientSecret: true }, ['requireClientSecret is obeyed']],
  ])('lets no stranger in with %j', (oauthServer, notes) => {
    const found = readSystem({ oauthServer });
    expect([found.settings, found.notes]).toEqual([CLOSED, like(...notes)]);
  });

  test('yields to our own keys, and says what has no equal', () => {
    const oauthServer = { accessTokenLifetime: 5, accessTokenLifetimeMs: 9000, allowedScopes: ['read'] };
    expect(readSystem({ oauthServer })).toMatchObject({
      settings: { 'oauthServer.accessTokenLifetimeMs': 9000 },
      notes: like("allowedScopes is not acted on: a token has its user's grants"),
    });
  });
});

describe("MCPHub's external provider", () => {
  const oauth = { enabled: true, issuerUrl: issuer, scopesSupported: ['mcp'], endpoints: { tokenUrl: url } };
  const stated = { 'tokenIssuer.issuer': issuer, 'tokenIssuer.scopes': ['mcp'] };

  test('becomes the token issuer, beside our own settings under that name', () => {
    const { settings, notes } = readSystem({ oauth: { ...oauth, privateNetworks: ['10.0.0.0/8'] } });
    expect(settings).toEqual({ ...stated, 'tokenIssuer.enabled': true, 'oauth.privateNetworks': ['10.0.0.0/8'] });
    expect(notes).toEqual(like('providerGroups'));
    expect(readSystem({ oauth: { ...oauth, enabled: false } })).toEqual(readSystem({}));
  });

  test.each([{ verifyAccessToken: { endpoint: url } }, { clients: [{ client_id: 'only' }] }])(
    'is not turned on where the hub cannot demand %j',
    (more) => {
      const { settings, notes } = readSystem({ oauth: { ...oauth, ...more } });
      expect([settings, notes]).toEqual([stated, like('turn on tokenIssuer.enabled')]);
    },
  );
});

describe("MCPHub's betterAuth", () => {
  const CLIENT = { OIDC_CLIENT_ID: 'hub', OIDC_CLIENT_SECRET: 'its-secret' };
  const GOOGLE = { GOOGLE_CLIENT_ID: 'hub', GOOGLE_CLIENT_SECRET: 'its-secret' };
  const oidc = {
    enabled: true,
    providerId: 'corp',
    discoveryUrl,
    scopes: ['openid', 'groups'],
    pkce: true,
    prompt: 'login',
  };
  const stated = { 'sso.issuer': issuer, 'sso.scopes': ['openid', 'groups'], 'sso.prompt': 'login' };
  const on = { 'sso.enabled': true, 'sso.clientId': 'hub', 'sso.clientSecret': 'its-secret' };
  const readAuth = (betterAuth, variables?, more = {}) => readSystem({ auth: { betterAuth }, ...more }, variables);

  test('becomes single sign-on, with the client from the variables that MCPHub reads', () => {
    const { settings, notes } = readAuth({ basePath: '/auth', disableAutoCreate: false, providers: { oidc } }, CLIENT);
    expect(settings).toEqual({ ...stated, ...on, 'sso.createUsers': true });
    expect(notes).toEqual(like('/sign-in/callback'));
  });

  test('is not turned on with no client id', () => {
    const { settings, notes } = readAuth({ providers: { oidc } });
    expect([settings, notes]).toEqual([stated, like('Set the variables OIDC_CLIENT_ID and OIDC_CLIENT_SECRET')]);
  });

  test.each([
    [{}, {}],
    [{ disableAutoCreate: true }, {}],
    [{ disableAutoCreate: false }, { BETTER_AUTH_DISABLE_AUTO_CREATE: 'true' }],
  ])('makes no users with %j and %j', (more, variables) => {
    const { settings } = readAuth({ ...more, providers: { oidc } }, { ...CLIENT, ...variables });
    expect([settings['sso.enabled'], settings['sso.createUsers'] ?? false]).toEqual([true, false]);
  });

  test.each([
    [{ enabled: false, providers: { oidc } }, CLIENT],
    [{ providers: { oidc } }, { ...CLIENT, BETTER_AUTH_ENABLED: 'false' }],
    [{ providers: { oidc } }, { ...CLIENT, BETTER_AUTH_OIDC_ENABLED: '0' }],
    [{ enabled: true, providers: { oidc: { ...oidc, enabled: false } } }, GOOGLE],
  ])('is nothing while it is off (%#)', (betterAuth, variables) => {
    expect(readAuth(betterAuth, variables)).toEqual(readSystem({}));
  });

  test('takes Google if there is no other provider, and never GitHub', () => {
    const providers = { google: { enabled: true }, github: { enabled: true } };
    const { settings, notes } = readAuth({ disableAutoCreate: false, providers }, GOOGLE);
    expect(settings).toMatchObject({ ...on, 'sso.issuer': 'https://accounts.google.com' });
    expect(notes).toEqual(like('Any other Google account becomes a user', 'github is not acted on'));
    expect(readAuth({ providers: { ...providers, oidc } }, { ...CLIENT, ...GOOGLE })).toMatchObject({
      settings: stated,
      notes: like('oidc is read as', 'google is not acted on', 'github is not acted on'),
    });
  });

  test('gives the secret of the variables to no other client, and yields to our own settings', () => {
    expect(readAuth({ providers: { oidc } }, CLIENT, { sso: { clientId: 'other' } }).settings).toEqual({
      ...stated,
      'sso.enabled': true,
      'sso.clientId': 'other',
    });
    expect(readAuth({ providers: { oidc } }, CLIENT, { sso: { issuer: url } }).settings).toEqual({ 'sso.issuer': url });
  });

  test("keeps the slash at the end of Authentik's issuer", () => {
    const own = 'https://id.example.com/application/o/hub/';
    const providers = { oidc: { ...oidc, discoveryUrl: `${own}.well-known/openid-configuration` } };
    expect(readAuth({ providers }).settings['sso.issuer']).toBe(own);
  });
});

test("the provider's client takes variables, but none of the hub's own", () => {
  const variables = { SECRET: 'its-secret', JWT_SECRET: 'the-hubs' };
  expect(readSystem({ sso: { clientSecret: '${SECRET}' } }, variables).settings).toEqual({
    'sso.clientSecret': 'its-secret',
  });
  expect(readSystem({ sso: { clientSecret: '${JWT_SECRET}' } }, variables).problems).toEqual(like("the hub's own"));
});

test.each([
  ['sso', { sso: { enabled: true, createUsers: true, allowedGroups: 'staff' } }],
  ['sso', { auth: { betterAuth: { providers: { oidc: { enabled: true, clientId: 'hub', discoveryUrl: url } } } } }],
  ['oauthServer', { oauthServer: { enabled: true, dynamicRegistration: { requiresAuthentication: 'yes' } } }],
  ['oauthServer', { oauthServer: { enabled: true, accessTokenLifetime: '1h' } }],
  ['tokenIssuer', { tokenIssuer: { enabled: true, issuer, audiences: 'hub' } }],
  ['tokenIssuer', { oauth: { enabled: true, issuerUrl: 'http://id.example.com' } }],
])('a fault under %s holds back all its settings (%#)', (way, systemConfig) => {
  const { settings, held, problems } = readSystem({ ...systemConfig, language: 'zh' });
  expect([settings, held.has(`${way}.enabled`), problems.length]).toEqual([{ language: 'zh' }, true, 1]);
});

test('a fault does not keep a way in from being turned off', () => {
  expect(readSystem({ sso: { enabled: false, allowedGroups: 'staff' } }).settings).toEqual({ 'sso.enabled': false });
});
