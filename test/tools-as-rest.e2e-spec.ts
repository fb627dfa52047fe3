import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { startApiHub } from './support/api.ts';
import { bearer, countsOf, fixture, offering, stopHubs, textOf } from './support/hub.ts';
import { until } from './support/upstreams.ts';
import { exchange, post } from './support/wire.ts';

const TREE = {
  name: 'plant/tree',
  inputSchema: {
    type: 'object',
    properties: { root: { $ref: '#/$defs/Node' }, far: { $ref: 'http://127.0.0.1:1/schema', description: 'Far' } },
    $defs: { Node: { type: 'object', properties: { children: { type: 'array', items: { $ref: '#/$defs/Node' } } } } },
  },
};
const config = {
  mcpServers: { a: fixture(), garden: offering(TREE) },
  groups: [{ name: 'team/tools', servers: [{ name: 'a', tools: ['echo', 'received', 'reply', 'sleep'] }] }],
};

let hub, all, narrow;

const documentAt = async (path: string, key = all) =>
  (await exchange(`${hub.url}/rest${path}/openapi.json`, { method: 'GET', headers: bearer(key) })).json;
const callAt = (path: string, body, key = all) => post(`${hub.url}/rest${path}`, body, bearer(key));

beforeAll(async () => {
  hub = await startApiHub({ config, variables: { BASE_PATH: '/hub' } });
  all = (await hub.admin.post('keys', { name: 'all', grant: { all: true } })).token;
  narrow = (
    await hub.admin.post('keys', { name: 'narrow', grant: { groups: ['team/tools'] }, limits: { callsPerMinute: 1 } })
  ).token;
  await hub.ready();
});
afterAll(stopHubs);

it("describes the caller's view, with one POST for each tool", async () => {
  const document = await documentAt('', narrow);
  expect(document).toMatchObject({ openapi: '3.1.0', servers: [{ url: `${hub.url}/rest` }] });
  expect(Object.keys(document.paths).sort()).toEqual(
    ['echo', 'received', 'reply', 'sleep'].map((name) => `/tools/a-${name}`),
  );
  expect(Object.keys((await documentAt('/$smart/team/tools')).paths)).toEqual([
    '/tools/search_tools',
    '/tools/describe_tool',
    '/tools/call_tool',
  ]);
  expect((await hub.admin.items('endpoints?kind=group'))[0].openapiUrl).toBe(`${hub.url}/rest/team/tools/openapi.json`);
});

it("moves a schema's definitions to the components, and drops a reference to elsewhere", async () => {
  const { paths, components } = await documentAt('/garden');
  const node = { $ref: '#/components/schemas/plant_tree_input_Node' };
  expect(components.schemas.plant_tree_input.properties).toEqual({ root: node, far: { description: 'Far' } });
  expect(components.schemas.plant_tree_input_Node.properties.children.items).toEqual(node);
  expect(textOf((await callAt(`/garden${Object.keys(paths)[0]}`, {})).json)).toBe('fixture:plant/tree');
});

it('calls a tool with the body as its arguments, digit for digit', async () => {
  expect(textOf((await callAt('/team/tools/tools/a-received', '\uFEFF{\n"n": 12345678901234567890 }')).json)).toContain(
    '"n": 12345678901234567890',
  );
  expect(
    textOf((await callAt('/$smart/tools/call_tool', { toolName: 'a-echo', arguments: { text: 'found' } })).json),
  ).toBe('found');
  expect((await callAt('/tools/a-pid', undefined)).status).toBe(200);
});

it.each([
  ['a tool that reports an error', '/tools/a-reply', { result: { content: [], isError: true } }, 422, undefined],
  ['a server that refuses', '/tools/a-reply', { error: { code: -32603, message: 'No' } }, 424, 'call_failed'],
  ['an unknown tool', '/tools/a-nothing', {}, 404, 'not_found'],
  ['an unknown endpoint', '/nowhere/tools/a-echo', {}, 404, 'unknown_endpoint'],
  ['a body that is no object', '/tools/a-echo', [], 400, 'invalid_value'],
  ['a body that would name another tool', '/tools/a-echo', '{}, "name": "a-crash"', 400, 'invalid_request'],
  ['a POST for the document', '/openapi.json', {}, 405, 'method_not_allowed'],
])('answers %s', async (_, path, body, status, code) => {
  const response = await callAt(path, body);
  expect([response.status, response.json.code]).toEqual([status, code]);
});

it('has the keys, grants, limits and log of MCP', async () => {
  expect((await post(`${hub.url}/rest/tools/a-echo`, {})).status).toBe(401);
  expect((await callAt('/tools/a-echo', {}, hub.admin.token)).status).toBe(401);
  expect((await callAt('/tools/a-pid', {}, narrow)).status).toBe(404);
  expect((await callAt('/tools/a-echo', { text: '' }, narrow)).status).toBe(200);
  const { status, headers } = await callAt('/tools/a-echo', { text: '' }, narrow);
  expect([status, Number(headers['retry-after']) > 0]).toEqual([429, true]);
  expect((await hub.admin.items('calls?key=narrow')).map(({ outcome }) => outcome).sort()).toEqual([
    'limited',
    'ok',
    'refused',
  ]);
});

it('cancels the call of a client that has gone', async () => {
  const client = await hub.client();
  const leave = new AbortController();
  const request = {
    method: 'POST',
    headers: { ...bearer(all), 'content-type': 'application/json' },
    body: '{"ms": 60000}',
    signal: leave.signal,
  };
  void fetch(`${hub.url}/rest/tools/a-sleep`, request).catch(() => undefined);
  await until(async () => (await countsOf(client, 'a')).calls.sleep === 1);
  leave.abort();
  await until(async () => (await countsOf(client, 'a')).cancellations === 1);
});

it('serves a client that is generated from its document', async () => {
  const FOLDER = hub.storage.dataDir;
  await writeFile(join(FOLDER, 'package.json'), '{"type":"module"}');
  const script = fileURLToPath(new URL('fixtures/generated-tools-script.mjs', import.meta.url));
  const env = { FOLDER, DOCUMENT: `${hub.url}/rest/openapi.json`, KEY: all };
  const { stdout } = await promisify(execFile)(process.execPath, [script], { env, cwd: FOLDER });
  expect(JSON.parse(stdout)).toEqual(['generated', 'key_refused']);
});
