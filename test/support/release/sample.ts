import { randomBytes } from 'node:crypto';
import { CallLog, CallTotals, MissedSearches } from '@toolway/activity';
import { PASSWORD, PASSWORD_HASH, startApiHub } from '../api.ts';
import { startEmbeddingService, toyVector } from '../embedding-service.ts';
import { bearer } from '../hub.ts';
import { SCRAPED } from '../metrics.ts';
import { addCatalog } from '../showcase/catalog.ts';
import { addIdentity } from '../showcase/identity.ts';
import { FIXTURE, until } from '../upstreams.ts';

/** What the sample's definitions need. They name no path themselves, since they outlive the machine. */
export const SAMPLE_VARIABLES = { ...SCRAPED, NODE: process.execPath, FIXTURE, TOOLWAY_REPLICA_NAME: 'sample' };

const LAUNCH = { command: '${NODE}', args: ['${FIXTURE}'] };
const CENTURY_DAYS = 36_500;

const CONFIG = {
  mcpServers: {
    warehouse: { ...LAUNCH, description: '销售数据', tags: { team: 'data' }, env: { TOKEN: 'a sealed "value"' } },
  },
  users: [{ username: 'root', isAdmin: true, password: PASSWORD_HASH }],
  systemConfig: { calls: { retentionDays: CENTURY_DAYS, storePayloads: true }, audit: { retentionDays: CENTURY_DAYS } },
};

/** The lists whose items last. */
const LISTS = [
  'servers',
  'groups',
  'users',
  'teams',
  'keys',
  'tokens',
  'oauth-clients',
  'versions',
  'audit',
  'calls',
  'missed-searches',
];

/** Fields that tell the present, and not what was stored. */
const PASSING = new Set(['status', 'etag', 'lastUsedAt', 'lastSignInAt', 'usage', 'authorizations']);

const lasting = (item) => Object.fromEntries(Object.entries(item).filter(([field]) => !PASSING.has(field)));

async function define({ admin }) {
  const connection = { type: 'stdio', ...LAUNCH };
  const instances = [{ id: 'eu', tags: { region: 'eu' } }, { id: 'us' }];
  const tools = { crash: { enabled: false }, echo: { description: 'Says it again.' } };
  await admin.post('servers?wait=ready', { name: 'calendar', connection, instances, tools, startOnDemand: true });
  // Their tools' public names clash, so those of the second get a suffix.
  for (const name of ['a b', 'a_b']) await admin.post('servers?wait=ready', { name, connection, startOnDemand: true });
  await admin.post('groups', {
    name: 'support',
    members: [{ server: 'warehouse', alias: 'w', tools: ['echo', 'env'] }],
  });
  await admin.post('users', { username: 'admin', role: 'admin', password: PASSWORD });
  await admin.post('users', { username: 'member', password: PASSWORD, grant: { groups: ['support'] } });
  const expiresAt = new Date(Date.now() + CENTURY_DAYS * 86_400_000);
  const limits = { callsPerDay: 1000 };
  const keys = {
    api: await admin.post('tokens', { name: 'provisioning', role: 'auditor', expiresAt }),
    all: await admin.post('keys', { name: 'all', owner: 'root', grant: { all: true } }),
    narrow: await admin.post('keys', { name: 'help-desk', owner: 'member', grant: { groups: ['support'] }, limits }),
    revoked: await admin.post('keys', { name: 'revoked', grant: { all: true } }),
  };
  await admin.delete('keys/revoked');
  return Object.fromEntries(Object.entries(keys).map(([name, { token }]) => [name, token]));
}

async function use(hub, keys) {
  const agent = await hub.connect('/mcp/$smart/support', bearer(keys.narrow));
  await agent.callTool({ name: 'w-echo', arguments: { text: 'héllo 你好' } });
  await agent.callTool({ name: 'search_tools', arguments: { query: 'xylophone' } });
  await agent.transport.terminateSession();
  for (const log of [CallLog, CallTotals, MissedSearches]) await hub.app.get(log).flush();
}

/** A hub with rows of every kind. `sample` holds how to start another on its data, and what that must then show. */
export async function startSampleHub(storage) {
  const secretKey = randomBytes(32).toString('hex');
  const provider = await startEmbeddingService(async (text) => toyVector(text, 'toy', 256));
  const embeddings = { TOOLWAY_EMBEDDINGS: 'openai', OPENAI_API_BASE_URL: provider.url, OPENAI_API_KEY: 'none' };
  const variables = { ...SAMPLE_VARIABLES, ...embeddings, TOOLWAY_SECRET_KEY: secretKey };
  const hub = await startApiHub({ config: CONFIG, storage, variables });
  const { admin } = hub;
  const keys = await define(hub);
  const peers = [provider, await addIdentity(hub), await addCatalog(hub)];
  await until(async () => (await admin.get('embeddings')).state === 'ready');
  await use(hub, keys);

  // Whatever listens on their ports in a later test is somebody else's.
  for (const { id, connection } of await admin.items('servers')) {
    if (connection.url) await admin.patch(`servers/${id}`, { enabled: false });
  }
  await admin.patch('settings', { 'sso.enabled': false });
  for (const peer of peers) await peer.close();

  const lists = {};
  for (const path of LISTS) lists[path] = (await admin.items(`${path}?limit=1000`)).map(lasting);
  const { tools } = await (await hub.connect('/mcp', bearer(keys.all))).listTools();
  // Variables set those of the provider.
  const settings = Object.entries(await admin.get('settings')).filter(([name]) => !name.startsWith('smartRouting.'));
  const shown = { lists, settings: Object.fromEntries(settings), tools: tools.map(({ name }) => name) };
  const sample = {
    config: CONFIG,
    secretKey,
    password: PASSWORD,
    keys,
    sealed: CONFIG.mcpServers.warehouse.env,
    ...shown,
  };
  return { hub, sample };
}
