import { call, namesOf, startHub, stopHubs } from '../support/hub.ts';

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
