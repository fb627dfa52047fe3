import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GRANT_ALL, principalOf } from '@toolway/access';
import { CallLog, CallTotals } from '@toolway/activity';
import { createLogger, Environment } from '@toolway/environment';
import { DataSource } from 'typeorm';
import { startHub } from '../../apps/hub/src/start-hub.ts';
import { ECHO_SERVER } from '../relay/gateways.ts';

const DAYS = 29;
const BATCH = 20_000;
export const PASSWORD = 'bench-password';
export const KEY = 'bench-key';

const times = <T>(count: number, make: (at: number) => T): T[] => Array.from({ length: count }, (_, at) => make(at));

const SERVERS = times(20, (at) => ({
  id: `00000000-0000-4000-8000-${String(at).padStart(12, '0')}`,
  name: `server${at}`,
}));
const PRINCIPALS = times(100, (at) => {
  const user = { id: `user${at % 25}`, username: `user${at % 25}`, isAdmin: false };
  return principalOf({ kind: 'key', id: `key${at}`, name: `key${at}`, user, grants: [GRANT_ALL] });
});

/** Of a few much more often than of the rest, as tools and keys are used. */
function pick<T>(items: readonly T[]): T {
  return items[Math.floor(items.length ** Math.random()) - 1] as T;
}

/** A hub in this process whose log has this many calls, spread evenly over a month. */
export async function startLoggedHub(calls: number) {
  const dataDir = await mkdtemp(join(tmpdir(), 'toolway-bench-'));
  const config = join(dataDir, 'mcp_settings.json');
  const mcpServers = { echo: { command: process.execPath, args: [ECHO_SERVER, '1'] } };
  await writeFile(config, JSON.stringify({ mcpServers, bearerKeys: [{ token: KEY, accessType: 'all' }] }));
  const variables = { PORT: '0', ADMIN_PASSWORD: PASSWORD, TOOLWAY_EMBEDDINGS: 'off', TOOLWAY_LOG_LEVEL: 'error' };
  const environment = new Environment({ config, dataDir }, variables);
  const hub = await startHub({ environment, logger: createLogger(environment), hasTerminal: false });

  const log = hub.app.get(CallLog);
  const tools = times(25, (at) => `tool${at}`);
  const now = Date.now();
  for (let serial = 1; serial <= calls; serial++) {
    log.record({
      at: Math.round(now - DAYS * 86_400_000 * (1 - serial / calls)),
      durationMs: 2 ** (12 * Math.random()),
      outcome: Math.random() < 0.02 ? 'timeout' : 'ok',
      principal: pick(PRINCIPALS),
      endpoint: '',
      server: pick(SERVERS),
      instanceId: '0',
      kind: 'tool',
      name: pick(tools),
    });
    if (serial % BATCH > 0 && serial < calls) continue;
    await log.flush();
    await hub.app.get(CallTotals).flush();
  }
  // The hub's own maintenance would have done so within the month.
  await hub.app.get(DataSource).query('ANALYZE');
  return { url: hub.url, stop: () => hub.stop().then(() => rm(dataDir, { recursive: true })) };
}
