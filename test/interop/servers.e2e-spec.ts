import { startApiHub } from '../support/api.ts';
import { call, namesOf, startHub, stopHubs } from '../support/hub.ts';
import { npmPackage, published, startRegistry } from '../support/registry.ts';

const MINUTE = 60_000;

let hub;

beforeAll(async () => {
  const mcpServers = {
    playwright: { command: 'npx', args: ['-y', '@playwright/mcp@0.0.86', '--headless'] },
    fetch: { command: 'uvx', args: ['mcp-server-fetch@2026.10.24'] },
    github: { command: 'npx', args: ['-y', '@modelcontextprotocol/server-github@2025.4.8'] },
    time: { command: 'uvx', args: ['mcp-server-time@2026.10.19', '--local-timezone=Asia/Shanghai'] },
  };
  const config = { mcpServers, systemConfig: { routing: { enableBearerAuth: false } } };
  hub = await startHub({ config, variables: { ...process.env, PORT: '0' }, patienceMs: 4 * MINUTE });
  await hub.ready();
}, 5 * MINUTE);
afterAll(stopHubs);

test('the tools of all four servers are listed', async () => {
  expect(await namesOf(await hub.connect('/mcp', {}))).toEqual(
    expect.arrayContaining(['playwright-browser_navigate', 'fetch-fetch', 'github-create_issue', 'time-convert_time']),
  );
});

test.each(['/sse/$smart', '/mcp/$smart'])('on %s an agent finds the time tool and reads the time', async (path) => {
  const client = await hub.connect(path, {});
  const search = async (query) =>
    JSON.parse(await call(client, 'search_tools', { query })).tools.map(({ toolName }) => toolName);
  expect((await search('time')).slice(0, 2)).toContain('get_current_time');
  expect((await search('current time'))[0]).toBe('get_current_time');
  expect((await search('merge a pull request'))[0]).toBe('merge_pull_request');

  const args = { toolName: 'get_current_time', arguments: { timezone: 'Asia/Shanghai' } };
  const { datetime } = JSON.parse(await call(client, 'call_tool', args));
  expect(datetime).toMatch(/\+08:00$/);
  expect(Math.abs(Date.parse(datetime) - Date.now())).toBeLessThan(5 * MINUTE);
});

test(
  'an npm and a PyPI package are installed from a registry, and answer',
  async () => {
    const time = {
      registryType: 'pypi',
      identifier: 'mcp-server-time',
      version: '2026.10.19',
      transport: { type: 'stdio' },
    };
    const packageArguments = [{ type: 'named', name: '--local-timezone', isRequired: true }];
    const registry = await startRegistry([
      published('org.example/time', { packages: [{ ...time, packageArguments }] }),
      published('org.example/github', {
        packages: [npmPackage('@modelcontextprotocol/server-github', { version: '2025.4.8' })],
      }),
    ]);
    const { admin, client } = await startApiHub({ variables: { ...process.env, PORT: '0' } });
    await admin.patch('settings', { 'registry.url': registry.url });
    for (const choice of [
      { name: 'org.example/time', values: { 'local-timezone': 'Asia/Tokyo' } },
      { name: 'org.example/github' },
    ]) {
      await admin.post('servers?wait=ready', (await admin.post('registry/definition', choice)).definition);
    }
    await registry.close();
    const agent = await client();
    expect(await namesOf(agent)).toContain('github-create_issue');
    expect(JSON.stringify(await agent.listTools())).toContain("Use 'Asia/Tokyo' as local timezone");
    expect(JSON.parse(await call(agent, 'time-get_current_time', { timezone: 'UTC' })).timezone).toBe('UTC');
  },
  3 * MINUTE,
);
