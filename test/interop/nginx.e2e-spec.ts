import * as modern from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema, ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { request } from 'undici';
import { apiAt, PASSWORD } from '../support/api.ts';
import { button, link, openConsole, row, sees, signIn } from '../support/browser.ts';
import { cliOn } from '../support/cli.ts';
import { stopCommands } from '../support/command.ts';
import { prepareStorage } from '../support/database.ts';
import { KEY, startHubProcess } from '../support/hub-process.ts';
import { bearer, call, fixture, textOf } from '../support/hub.ts';
import { startNginx } from '../support/nginx.ts';
import { until } from '../support/upstreams.ts';
import { post, STATELESS, toolCall } from '../support/wire.ts';

const TEAM = '团队/a b';
const config = {
  mcpServers: { one: fixture() },
  groups: [{ name: TEAM, servers: ['one'] }],
  systemConfig: { routing: { enableBearerAuth: false } },
};
const requestInit = { headers: bearer(KEY) };

describe.each([
  { prefix: 'passed on' },
  {
    prefix: 'taken off',
    edit: (text) => text.replace('proxy_pass http://toolway;', 'proxy_pass http://toolway/;'),
    variables: { BASE_PATH: '' },
  },
])('behind nginx with TLS, with the prefix $prefix', ({ edit, variables }) => {
  let nginx, storage, hub, admin;
  const clients = [];

  beforeAll(async () => {
    [nginx, storage] = await Promise.all([startNginx(edit), prepareStorage()]);
    hub = await startHubProcess(storage, config, { variables: { ...nginx.replicas[0], ...variables } });
    admin = apiAt(nginx.url, hub.admin.token);
  });
  afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));
  afterAll(async () => {
    await nginx?.stop();
    await stopCommands();
    await storage?.dispose();
  });

  const callAt = (address, name, args, headers = {}) =>
    post(address, toolCall(name, args), { ...bearer(KEY), ...STATELESS, ...headers });

  test.each([
    ['/mcp', StreamableHTTPClientTransport],
    ['/sse', SSEClientTransport],
  ])('%s carries calls, questions and notifications as they come', async (path, Transport) => {
    const client = new Client({ name: 'test', version: '1' }, { capabilities: { elicitation: {} } });
    clients.push(client);
    let changes = 0;
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => void changes++);
    client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: { word: 'yes' } }));
    await client.connect(new Transport(new URL(nginx.url + path), { requestInit }));
    expect(await call(client, 'one-echo', { text: '你好' })).toBe('你好');

    // The call cannot end before its question is answered, so a buffer on the way would hold it for good.
    const params = { message: 'Well?', requestedSchema: { type: 'object', properties: { word: { type: 'string' } } } };
    expect(await call(client, 'one-ask', { method: 'elicitation/create', params })).toContain('"word":"yes"');

    await client.listTools();
    changes = 0;
    await call(client, 'one-set_tools', { tools: [{ name: path.slice(1), inputSchema: { type: 'object' } }] });
    await until(() => changes > 0);
  });

  test('a modern client calls', async () => {
    const versionNegotiation = { mode: { pin: '2026-07-28' } };
    const client = new modern.Client({ name: 'test', version: '2' }, { versionNegotiation });
    clients.push(client);
    await client.connect(new modern.StreamableHTTPClientTransport(new URL(`${nginx.url}/mcp`), { requestInit }));
    expect(await call(client, 'one-echo', { text: 'hi' })).toBe('hi');
  });

  test('the addresses that the hub gives out are public, and work', async () => {
    expect(hub.stdout).toContain(`"url": "${nginx.url}/mcp/%24smart"`);
    const found = await callAt(`${nginx.url}/mcp/%24smart`, 'search_tools', { query: 'echo' });
    expect(textOf(found.json.result)).toContain('one-echo');

    const snippets = await admin.items('endpoints/snippets');
    expect(snippets.length).toBeGreaterThan(10);
    for (const { text } of snippets) expect(text).toContain(nginx.url);
    const { url } = (await admin.items('endpoints')).find(({ name }) => name === TEAM);
    expect(url.startsWith(`${nginx.url}/mcp/`)).toBe(true);
    expect(textOf((await callAt(url, 'echo', { text: 'hi' })).json.result)).toBe('hi');
    expect((await admin.get('openapi.json')).servers).toMatchObject([{ url: '/x/hub' }]);
  });

  test('a large request passes, and one over the limit is refused by the hub', async () => {
    const echo = (mib) => callAt(`${nginx.url}/mcp`, 'one-echo', { text: 'x'.repeat(mib * 2 ** 20) });
    expect(textOf((await echo(15)).json.result)).toHaveLength(15 * 2 ** 20);
    expect(await echo(17)).toMatchObject({ status: 413, text: expect.stringContaining('limits.requestBytes') });
  });

  test('a client is neither local nor who its own headers say', async () => {
    expect((await callAt(`${hub.url}/mcp`, 'one-pid', {}, { authorization: undefined })).status).toBe(200);
    expect((await callAt(`${nginx.url}/mcp`, 'one-pid', {}, { authorization: undefined })).status).toBe(401);

    const claimed = { 'x-forwarded-for': '192.0.2.7', 'x-forwarded-host': 'other.test' };
    expect((await admin.send('POST', 'groups', { name: 'claimed' }, claimed)).status).toBe(201);
    const audit = JSON.stringify(await admin.items('audit?action=group.create&limit=1'));
    expect(audit).toMatch(/"127\.0\.0\.1"/);
    expect(audit).not.toContain('192.0.2.7');
  });

  test('the command reaches it', async () => {
    const { token } = await apiAt(nginx.url).post('auth/login', { username: 'root', password: PASSWORD });
    const remote = { TOOLWAY_URL: nginx.url, TOOLWAY_TOKEN: token, NODE_EXTRA_CA_CERTS: nginx.certFile };
    expect(await cliOn(storage.dataDir, remote).ok('snippet claude-code')).toContain(`${nginx.url}/mcp`);
    await cliOn(storage.dataDir).fails(`status --url ${nginx.url}`, 3, /NODE_EXTRA_CA_CERTS/);
  });

  test('the console opens a deep link, shows snippets and stays live', async () => {
    const bare = await request(nginx.url);
    await bare.body.dump();
    expect(bare.headers.location).toBe(`${nginx.url}/`);

    const page = await openConsole(nginx, { path: '/servers/one/tools' });
    await signIn(page, 'root');
    await sees(page.getByRole('switch', { name: 'Offer echo' }));
    expect(page.url()).toBe(`${nginx.url}/servers/one/tools`);

    await link(page, 'Endpoints').click();
    await page.waitForURL(`${nginx.url}/endpoints`);
    await page.reload();
    await button(page, 'Set up a client for /mcp/one').click();
    await sees(page.getByRole('group', { name: 'Snippet' }).getByText(`${nginx.url}/mcp/one`));

    await page.goto(`${nginx.url}/groups`);
    await sees(row(page, TEAM));
    await admin.post('groups', { name: 'newcomer' });
    await sees(row(page, 'newcomer'));

    await page.goto(`${nginx.url}/api/docs`);
    await sees(page.getByText('/api/v1/servers').first());
  });
});
