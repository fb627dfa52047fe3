import { serverFieldsSchema } from '@toolway/servers';
import { parseConfig } from '../parse-config.ts';

const url = 'http://127.0.0.1:9/openapi.json';
const tokenUrl = 'http://127.0.0.1:9/token';
const client = { clientId: 'hub', clientSecret: 'hush' };

function read(openapi, more = {}) {
  const text = JSON.stringify({ mcpServers: { shop: { type: 'openapi', openapi, ...more } } });
  const { declarations, findings } = parseConfig(text, { variables: {}, isFollowed: true });
  const [server] = declarations.servers.entries.map(({ value }) => serverFieldsSchema.parse(value));
  return { connection: server?.connection, said: findings.map(({ text }) => text) };
}
const like = (...texts) => texts.map((text) => expect.stringContaining(text));
const secured = (type, fields) => read({ url, security: { type, [type]: fields } });

test("MCPHub's fields are read", () => {
  const { connection, said } = read(
    { url, version: '3.1.0', passthroughHeaders: ['X-A', 'X-B'], security: { type: 'none' } },
    { passthroughHeaders: ['X-A'], headers: { 'X-Team': 'a' } },
  );
  expect(connection).toMatchObject({ url: '', passthroughHeaders: ['X-A', 'X-B'], headers: { 'X-Team': 'a' } });
  expect([connection.openapi, said]).toEqual([{ url, operations: [], exceptOperations: [], externalRefs: false }, []]);
});

test.each(
  [
    ['apiKey', { name: 'X-Key', in: 'header', value: 12345 }, { type: 'header', name: 'X-Key', value: '12345' }],
    ['apiKey', { name: 'k[]', in: 'query', value: '${K}' }, { type: 'query', name: 'k[]', value: '${K}' }],
    ['apiKey', { name: 'sid', in: 'cookie', value: 'v' }, { type: 'cookie', name: 'sid', value: 'v' }],
    ['http', { scheme: 'Bearer', bearerFormat: 'JWT', credentials: 't' }, { type: 'bearer', value: 't' }],
    ['http', { scheme: 'basic', credentials: 'ann:${P}' }, { type: 'basic', value: 'ann:${P}' }],
    ['http', { scheme: 'basic', credentials: 'YTpi' }, { type: 'header', name: 'Authorization', value: 'Basic YTpi' }],
    [
      'http',
      { scheme: 'basic', credentials: '$B' },
      { type: 'header', name: 'Authorization', value: 'Basic ${B}' },
      'Base64',
    ],
    ['oauth2', { token: 't', expiresAt: 1 }, { type: 'bearer', value: 't' }, 'never renewed'],
    ['openIdConnect', { token: 't' }, { type: 'bearer', value: 't' }, 'never renewed'],
  ].map(([type, fields, security, ...notes]) => ({ type, fields, security, notes })),
)('$type $fields is sent as $security', ({ type, fields, security, notes }) => {
  const { connection, said } = secured(type, fields);
  expect([connection.openapi.security, connection.oauth, said]).toEqual([security, undefined, like(...notes)]);
});

test('a client becomes client credentials', () => {
  const grant = 'client_credentials';
  const oauth2 = secured('oauth2', { ...client, tokenUrl, scopes: ['read'], token: 'stale', expiresAt: 1 });
  expect(oauth2.connection.oauth).toEqual({ ...client, grant, tokenEndpoint: tokenUrl, scopes: ['read'] });
  expect([oauth2.connection.openapi.security, oauth2.said]).toEqual([undefined, like('token is never imported')]);
  const openId = secured('openIdConnect', { ...client, url: 'http://127.0.0.1:9/a/.well-known/openid-configuration' });
  expect(openId.connection.oauth).toEqual({ ...client, grant, issuer: 'http://127.0.0.1:9/a', scopes: [] });
});

test.each([
  [{ url, security: { type: 'http', http: { scheme: 'digest', credentials: 'hush' } } }, 'http.scheme is "digest"'],
  [{ url, security: { type: 'mutualTLS' } }, 'security.type must be one of'],
  [{ url, security: { type: 'apiKey', apiKey: { name: 'k', in: 'body', value: 'hush' } } }, 'apiKey.in must be one of'],
  [{ url, security: { type: 'apiKey' } }, 'apiKey.in must be one of'],
  [{ url, security: { type: 'oauth2', oauth2: { tokenUrl, clientId: 'hub' } } }, 'oauth2 needs a "token", or else'],
  [{ url, security: { type: 'header', value: 'hush' } }, 'must name the header'],
  [{ version: '3.1.0' }, 'needs one of "url" and "schema"'],
  [{ schema: url }, 'is an address'],
  [undefined, 'shop.openapi is missing'],
])('%j is skipped with its cause', (openapi, cause) => {
  const { connection, said } = read(openapi);
  expect([connection, said]).toEqual([undefined, like(cause)]);
  expect(said[0]).not.toContain('hush');
});

test('an entry with no wrapper is one server', () => {
  const { declarations } = parseConfig(JSON.stringify({ type: 'openapi', openapi: { url } }), { variables: {} });
  expect(declarations.servers.entries.map(({ value }) => value.connection.type)).toEqual(['openapi']);
});
