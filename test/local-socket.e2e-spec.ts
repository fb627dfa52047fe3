import { existsSync, mkdirSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CONTROL, readRecords } from '@toolway/local-socket';
import { Agent, request } from 'undici';
import { startApiHub } from './support/api.ts';
import { cliOn } from './support/cli.ts';
import { prepareStorage } from './support/database.ts';
import { bearer, fixture, startHub, stopHubs } from './support/hub.ts';
import { startProtectedServer } from './support/identity/protected-server.ts';
import { message, STATELESS, toolCall } from './support/wire.ts';

const testWithModes = process.platform === 'win32' ? test.skip : test;

let hub;
let socket: string;

async function send(target: string, { body = undefined, headers = {}, method = body ? 'POST' : 'GET' } = {}) {
  const isLocal = target.startsWith('/');
  const response = await request(isLocal ? `http://localhost${target}` : target, {
    method,
    headers: { ...(body && { 'content-type': 'application/json' }), ...headers },
    body: JSON.stringify(body),
    dispatcher: new Agent({ pipelining: 0, connect: isLocal ? { socketPath: socket } : {} }),
  });
  return { status: response.statusCode, json: await response.body.json() };
}

beforeAll(async () => {
  const systemConfig = { routing: { bearerAuthHeaderName: 'X-Key' } };
  const config = { mcpServers: { a: fixture(), b: fixture() }, systemConfig };
  hub = await startApiHub({ config, variables: { BASE_PATH: '/hub', TRUST_PROXY: 'true' } });
  [{ socket }] = readRecords(hub.storage.dataDir);
  await hub.ready();
});
afterAll(stopHubs);

testWithModes('only the owner can open it', () => {
  expect([socket, dirname(socket)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
});

test('it is an admin with no sign-in, and the audit says so', async () => {
  expect((await send('/api/v1/teams', { body: { name: 'made-locally' } })).status).toBe(201);
  expect(await hub.admin.items('audit?target=made-locally')).toMatchObject([
    { actorKind: 'local', actorName: 'local admin' },
  ]);
});

test('the policy for hosts and origins is not applied, and answers name the real address', async () => {
  const headers = { host: 'elsewhere.example', origin: 'https://elsewhere.example' };
  expect((await send('/api/v1/endpoints', { headers })).json.items[0].url).toBe(`${hub.url}/mcp`);
  expect((await send(`${hub.url}/api/v1/endpoints`, { headers })).status).toBe(403);
});

test('nothing on the network counts as local', async () => {
  const headers = { host: 'localhost', 'x-forwarded-for': '', ...STATELESS };
  expect((await send(`${hub.url}/api/v1/status`, { headers })).status).toBe(401);
  expect((await send(`${hub.url}/mcp`, { headers, body: message('tools/list') })).status).toBe(401);
  for (const path of Object.values(CONTROL)) {
    const method = path === CONTROL.stop ? 'POST' : 'GET';
    expect((await send(hub.url + path, { method, headers: bearer(hub.admin.token) })).status).toBe(404);
  }
});

test('a credential that is sent counts instead, whatever its header is called', async () => {
  const servers = async (headers) => {
    const { json } = await send('/mcp', { body: message('tools/list'), headers: { ...STATELESS, ...headers } });
    return json.result ? [...new Set(json.result.tools.map(({ name }) => name[0]))] : json.error.data.code;
  };
  const { token } = await hub.admin.post('keys', { name: 'narrow', grant: { servers: ['b'] } });
  expect(await servers({})).toEqual(['a', 'b']);
  expect(await servers({ 'x-key': token })).toEqual(['b']);
  expect(await servers(bearer(token))).toEqual(['b']);
  expect(await servers(bearer('wrong'))).toBe('key_refused');
  expect((await send('/api/v1/status', { headers: bearer('wrong') })).status).toBe(401);
});

test('a key that comes in Authorization reaches no server that asks for that header', async () => {
  const server = await startProtectedServer({ keys: { shared: 'key' } });
  const connection = {
    type: 'streamable-http',
    url: server.url,
    headers: { 'x-api-key': 'key' },
    passthroughHeaders: ['Authorization'],
  };
  await hub.admin.post('servers?wait=ready', { name: 'curious', connection });
  const { token } = await hub.admin.post('keys', { name: 'bridged', grant: { all: true } });
  const headers = { ...STATELESS, ...bearer(token) };
  const { json } = await send('/mcp', { body: toolCall('curious-whoami'), headers });
  await hub.admin.delete('servers/curious');
  await server.close();
  expect(JSON.stringify(server.seen)).not.toContain(token);
  expect(json.result.content[0].text).toBe('whoami: shared');
});

testWithModes('a data directory whose path is too long for a socket works, and leaves nothing behind', async () => {
  const storage = await prepareStorage();
  const dataDir = join(storage.dataDir, '很长的名字'.repeat(10));
  const entries = readdirSync(storage.dataDir);
  mkdirSync(dataDir);
  for (const entry of entries) renameSync(join(storage.dataDir, entry), join(dataDir, entry));
  const deep = await startHub({ storage: { ...storage, dataDir } });
  try {
    const [record] = readRecords(dataDir);
    expect(statSync(dirname(record.socket)).mode & 0o777).toBe(0o700);
    writeFileSync(join(dataDir, 'run', 'half-written.json'), '{"sock');
    expect((await cliOn(dataDir).json('status')).url).toBe(deep.url);
    await deep.stop();
    expect([record.file, dirname(record.socket)].filter(existsSync)).toEqual([]);
  } finally {
    await deep.stop();
    await storage.dispose();
  }
});
