import { PASSWORD, startApiHub } from '../api.ts';
import { bearer, type TestHubOptions } from '../hub.ts';
import { SAMPLES, showcaseServers } from './servers.ts';
import { recordSampleTraffic } from './traffic.ts';

const DAY_MS = 86_400_000;
const inDays = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString();

const GROUPS = [
  {
    name: 'engineering',
    description: 'For coding agents',
    mode: 'smart',
    members: [{ server: 'tracker', pinnedTools: ['search_issues'] }, { server: 'wiki' }, { server: 'everything' }],
  },
  {
    name: 'support',
    description: 'Read the handbook, and file what customers report',
    members: [
      { server: 'wiki', tools: ['search_pages', 'read_page'] },
      { server: 'tracker', tools: ['search_issues', 'create_issue'] },
    ],
  },
];

const KEYS = [
  { name: 'coding-agent', grant: { groups: ['engineering'] }, limits: { callsPerMinute: 600 } },
  { name: 'help-desk', owner: 'member', grant: { groups: ['support'] }, expiresAt: inDays(60) },
  { name: 'nightly-report', grant: { servers: ['warehouse'] }, expiresAt: inDays(5) },
];

/** A hub in use, with something on each page of the console. It has a user for each role, named after it. */
export async function startShowcase({ calls = 200, ...options }: TestHubOptions & { calls?: number } = {}) {
  const hub = await startApiHub({ ...options, config: { mcpServers: showcaseServers() } });
  const { admin } = hub;
  await hub.ready(...Object.keys(SAMPLES), 'everything');

  for (const group of GROUPS) await admin.post('groups', group);
  for (const role of ['admin', 'operator', 'auditor', 'member']) {
    await admin.post('users', { username: role, role, password: PASSWORD, email: `${role}@example.com` });
  }
  await admin.post('teams', { name: 'first-line', members: ['member', 'operator'], grant: { groups: ['support'] } });
  await admin.post('tokens', { name: 'provisioning', role: 'admin', expiresAt: inDays(90) });
  const keys = [];
  for (const key of KEYS) keys.push(await admin.post('keys', key));
  await admin.patch('servers/wiki', { tools: { delete_page: { enabled: false } } });

  await recordSampleTraffic(hub, keys, calls);
  const agent = await hub.connect('/mcp/engineering', bearer(keys[0].token));
  await agent.listTools();
  await agent.callTool({ name: 'search_tools', arguments: { query: 'report a bug' } });
  await agent.callTool({ name: 'tracker-search_issues', arguments: { query: 'timeout' } });
  return { ...hub, keys };
}
