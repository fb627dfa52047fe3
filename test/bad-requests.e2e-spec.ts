import { readFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { ERROR_STATUS } from '@toolway/access';
import { RpcCode } from '@toolway/protocol';
import { bearer, fixture, startHub, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';
import { exchange, initialize, message, post, STATELESS, toolCall } from './support/wire.ts';

const LIMIT = 100_000;
const PING = message('ping');

let hub;
let url;
let headers;

beforeAll(async () => {
  hub = await startHub({ config: { mcpServers: { a: fixture() }, systemConfig: { limits: { requestBytes: LIMIT } } } });
  url = `${hub.url}/mcp`;
  headers = { ...bearer(hub.key), ...STATELESS };
});
afterAll(stopHubs);

test.each([
  ['', 400, -32700, 'not valid JSON'],
  ['{"jsonrpc":', 400, -32700, 'not valid JSON'],
  [Buffer.from([0x22, 0xff, 0x22]), 400, -32700, 'UTF-8'],
  ['42', 400, -32600, 'must be an object'],
  ['[]', 400, -32600, 'must not be empty'],
  [{ id: 1, method: 'ping' }, 400, -32600, '"jsonrpc"'],
  [{ ...PING, id: null }, 400, -32600, '"id"'],
  [[initialize()], 400, -32600, 'batch'],
  [Array(101).fill(PING), 400, -32600, '100 messages'],
  ['['.repeat(50_000), 400, -32600, '256 levels (setting limits.jsonDepth)'],
  [message('initialize'), 400, -32602, 'protocolVersion'],
  [message('no/such'), 200, -32601, 'no/such'],
  [message('tools/call'), 200, -32602, '"name"'],
  [toolCall('a-nope'), 200, -32602, 'Unknown tool'],
  [message('tools/list', { cursor: 'x' }), 200, -32602, 'cursor'],
])('malformed body %# gets the error of the specification', async (body, status, code, cause) => {
  const response = await post(url, body, headers);
  expect([response.status, response.json.error.code]).toEqual([status, code]);
  expect(response.json.error.message).toContain(cause);
});

test.each([
  [{ 'content-type': 'text/plain' }, 415, 'unsupported_media_type'],
  [{ 'content-type': undefined }, 415, 'unsupported_media_type'],
  [{ 'content-encoding': 'gzip' }, 415, 'unsupported_media_type'],
  [{ accept: 'text/html' }, 406, 'not_acceptable'],
  [{ 'x-mcp-session-mode': 'sticky' }, 400, 'invalid_request'],
])('%j gets %i', async (wrong, status, code) => {
  const response = await post(url, PING, { ...headers, ...wrong });
  expect([response.status, response.json.error.data.code]).toEqual([status, code]);
});

test('an unknown revision is told which to use', async () => {
  const { status, json } = await post(url, PING, { ...headers, 'mcp-protocol-version': '1999-01-01' });
  expect([status, json.error.code, json.error.data.supported]).toEqual([400, -32022, ['2026-07-28']]);
});

test('only revision 2025-03-26 has batches', async () => {
  const { status, json } = await post(url, [PING], { ...headers, 'mcp-protocol-version': '2025-06-18' });
  expect([status, json.error.message]).toEqual([400, expect.stringContaining('no batches')]);
});

test('a byte order mark, a charset and pretty printing change nothing', async () => {
  const body = `\uFEFF${JSON.stringify(toolCall('a-echo', { text: 'é' }), undefined, 2).replaceAll('\n', '\r\n')}`;
  const { json } = await post(url, body, { ...headers, 'content-type': 'Application/JSON; charset=UTF-8' });
  expect(json.result.content[0].text).toBe('é');
});

test.each([
  ['with a length', (text) => text],
  ['in chunks', (text) => Readable.from(text.match(/.{1,8192}/g))],
])('a request past the size limit, sent %s, is refused by name', async (_, bodyOf) => {
  const exact = JSON.stringify(PING).padEnd(LIMIT);
  expect((await post(url, bodyOf(exact), headers)).status).toBe(200);
  const { status, json } = await post(url, bodyOf(`${exact} `), headers);
  expect([status, json.error.message]).toEqual([413, expect.stringContaining('100000 bytes (setting limits.request')]);
});

test.each([
  ['PUT', '/mcp', 405],
  ['POST', '/sse', 405],
  ['GET', '/messages', 405],
  ['POST', '/messages', 400],
  ['POST', '/messages?sessionId=gone', 404],
])('%s %s gets %i', async (method, path, status) => {
  const body = method === 'GET' ? undefined : PING;
  expect((await exchange(hub.url + path, { method, headers, body })).status).toBe(status);
});

test.each([
  ['/nowhere', 404, 'not_found'],
  ['/mcp/%E0%A4%A', 400, 'invalid_request'],
])('%s is a problem with no stack trace', async (path, status, code) => {
  const response = await exchange(hub.url + path, { method: 'GET' });
  expect(response.headers['content-type']).toContain('application/problem+json');
  expect(response.json).toEqual({ status, code, title: expect.any(String), detail: expect.not.stringMatching(/\n/) });
});

test('every error code is documented', async () => {
  const page = await readFile(new URL('../docs/errors.md', import.meta.url), 'utf8');
  for (const [code, status] of Object.entries(ERROR_STATUS)) expect(page).toMatch(RegExp(`\`${code}\` +\\| ${status}`));
  for (const code of Object.values(RpcCode)) expect(page).toContain(`| ${code} `);
});

test('a key has a bounded number of requests open, with no session too, and other keys go on', async () => {
  const mcpServers = { a: fixture() };
  await hub.apply({ mcpServers, bearerKeys: [{ name: 'eager', token: 'key-of-the-eager', accessType: 'all' }] });
  const eager = { ...bearer('key-of-the-eager'), ...STATELESS };
  const batch = Array(100).fill(toolCall('a-sleep', { ms: 50_000 }));
  const open = Array.from({ length: 100 }, () => post(url, batch, eager));
  const counted = async () => JSON.parse((await post(url, toolCall('a-calls'), headers)).json.result.content[0].text);
  await until(async () => (await counted()).calls.sleep === 10_000);
  expect((await post(url, PING, eager)).json.error?.message).toContain('10000 requests open');
  await hub.apply({ mcpServers });
  await Promise.all(open);
});
