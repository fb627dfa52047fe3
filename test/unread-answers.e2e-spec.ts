import { startApiHub } from './support/api.ts';
import { bearer, fixture, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';
import { modernRequest, send, STATELESS, toolCall } from './support/wire.ts';

// Six such answers pass 256 MiB, and five do not.
const ARGS = { bytes: 45_000_000 };
const CALL = { name: 'a-blob', arguments: ARGS };

let hub;

beforeAll(async () => {
  hub = await startApiHub({ config: { mcpServers: { a: fixture() } } });
  await hub.ready();
});
afterAll(stopHubs);

/** Sends each of three requests twice and reads nothing until all are answered. The last must be a plain REST call. */
async function expectOldestCut(ways) {
  const responses = [];
  hub.app.getHttpServer().on('request', function note(_, response) {
    if (responses.push(response) === 6) this.off('request', note);
  });
  const bodies = [];
  for (const [path, options] of [...ways, ...ways]) {
    bodies.push((await send(`${hub.url}${path}`, options)).body.on('error', () => undefined));
    await until(() => responses.at(-1).writableEnded);
  }
  // Nothing else would end the wait for a client of the REST routes.
  expect(responses.at(-1).socket.timeout).toBeGreaterThan(0);

  await expect(bodies.shift().arrayBuffer()).rejects.toThrow();
  for (const body of bodies) expect((await body.arrayBuffer()).byteLength).toBeGreaterThan(ARGS.bytes);
}

test('of the answers that a key leaves unread, the oldest is cut and the rest arrive whole', async () => {
  const key = bearer((await hub.admin.post('keys', { name: 'slow', grant: { all: true } })).token);
  const modern = modernRequest('tools/call', CALL);
  await expectOldestCut([
    ['/mcp', { body: toolCall(CALL.name, ARGS), headers: { ...key, ...STATELESS } }],
    ['/mcp', { ...modern, headers: { ...modern.headers, ...key } }],
    [`/rest/tools/${CALL.name}`, { body: ARGS, headers: key }],
  ]);
});

test('so it is with the answers that a user of the admin API leaves unread', async () => {
  const headers = bearer(hub.admin.token);
  const browsing = { name: 'call_tool', arguments: { serverName: 'a', toolName: 'blob', toolArgs: ARGS } };
  await expectOldestCut([
    ['/api/v1/catalog/call-tool/stream', { body: CALL, headers }],
    ['/api/v1/catalog/call-system-tool', { body: browsing, headers }],
    ['/api/v1/catalog/call-tool', { body: CALL, headers }],
  ]);
});
