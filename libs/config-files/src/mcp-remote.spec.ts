import { directConnectionOf } from './mcp-remote.ts';

const url = 'https://wiki.example.com/mcp';

function directOf(line: string, rest = {}) {
  const [command, ...args] = line.replace('URL', url).split(' ');
  return directConnectionOf({ type: 'stdio', command, args, ...rest });
}

test.each([
  ['npx mcp-remote URL', 'auto'],
  ['npx -y mcp-remote@0.1.2 URL --allow-http --debug', 'auto'],
  ['npx -p mcp-remote@latest mcp-remote URL', 'auto'],
  ['cmd /c npx -y mcp-remote URL --transport sse-only', 'sse'],
  ['C:\\nodejs\\npx.CMD mcp-remote --transport http-only URL', 'streamable-http'],
  ['npx mcp-remote URL 9696 --host 127.0.0.1 --auth-timeout 60', 'auto'],
  ['bunx mcp-remote URL', 'auto'],
  ['pnpm dlx mcp-remote URL', 'auto'],
  ['/usr/local/bin/mcp-remote URL', 'auto'],
])('%s is a wrapper', (line, type) => {
  expect(directOf(line)).toEqual({ type, url, headers: {} });
});

test.each([
  'npx -y other URL',
  'npx mcp-remote-client URL',
  'npx other mcp-remote URL',
  'pnpm add mcp-remote URL',
  'npx mcp-remote',
  'npx mcp-remote wiki.example.com',
  'npx mcp-remote URL --ignore-tool remove',
  'npx mcp-remote URL --static-oauth-client-info {}',
  'npx mcp-remote URL --static-oauth-client-info @client.json',
  'npx mcp-remote URL --static-oauth-client-metadata {"client_name":"Desk"}',
  'npx mcp-remote URL --transport pigeon',
  'npx mcp-remote URL --header',
])('%s has no direct connection', (line) => {
  expect(directOf(line)).toBeUndefined();
});

test("headers take their variables from the entry's own env, and else stay for the hub", () => {
  const line = 'npx mcp-remote URL --header Authorization:${AUTH} --header X-Team:${TEAM} --header X-Key:v1:${KEY}';
  expect(directOf(line, { env: { AUTH: 'Bearer a$&b', KEY: '$HUB_KEY' }, cwd: '/srv', maxConcurrency: 2 })).toEqual({
    type: 'auto',
    url,
    headers: { Authorization: 'Bearer a$&b', 'X-Team': '${TEAM}', 'X-Key': 'v1:${HUB_KEY}' },
    maxConcurrency: 2,
  });
});

test('a static client, its scope and a resource become "oauth"', () => {
  const client = '--static-oauth-client-info {"client_id":"id","client_secret":"${SECRET}"}';
  const line = `npx mcp-remote URL ${client} --static-oauth-client-metadata {"scope":"read"} --resource api://wiki`;
  expect(directOf(line, { env: { SECRET: 'its-secret' } }).oauth).toEqual({
    clientId: 'id',
    clientSecret: 'its-secret',
    scopes: ['read'],
    resource: 'api://wiki',
  });
});

test('a wrapper with certificates or a proxy of its own stays', () => {
  expect(directOf('npx mcp-remote URL', { env: { NODE_EXTRA_CA_CERTS: '/ca.pem' } })).toBeUndefined();
  expect(directOf('npx mcp-remote URL', { env: { https_proxy: 'http://proxy.example.com' } })).toBeUndefined();
});

test('a literal wrapper stays if a header needs a variable from outside', () => {
  const line = 'npx mcp-remote URL --header Key:${KEY}';
  expect(directOf(line, { literal: true })).toBeUndefined();
  expect(directOf(line, { literal: true, env: { KEY: '$ecret' } })).toMatchObject({ headers: { Key: '$ecret' } });
});

test('a remote server is no wrapper', () => {
  expect(directConnectionOf({ type: 'auto', url })).toBeUndefined();
});
