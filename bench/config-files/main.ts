// How the cost of applying a config file grows with its size. docs/performance.md gives the method.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ConfigWatcher } from '@toolway/config-files';
import { createLogger, Environment } from '@toolway/environment';
import { ServersService } from '@toolway/servers';
import { startHub } from '../../apps/hub/src/start-hub.ts';
import { median } from '../relay/measures.ts';
import { report } from '../relay/report.ts';

const ROUNDS = 9;

const dataDir = await mkdtemp(join(tmpdir(), 'toolway-bench-'));
const config = join(dataDir, 'mcp_settings.json');
await writeFile(config, '{"mcpServers": {}}');
const variables = { PORT: '0', TOOLWAY_EMBEDDINGS: 'off', TOOLWAY_LOG_LEVEL: 'error' };
const environment = new Environment({ config, dataDir }, variables);
const hub = await startHub({ environment, logger: createLogger(environment), hasTerminal: false });

/** From a saved file to its servers being in force. */
async function timeToApply(count: number): Promise<number> {
  const entries = Array.from({ length: count }, (_, at): [string, object] => [
    `server-${at}`,
    { command: 'never-run', args: ['--serial', String(at)], env: { TOKEN: `token-${at}` }, enabled: false },
  ]);
  await writeFile(config, JSON.stringify({ mcpServers: Object.fromEntries(entries) }, undefined, 2));
  const began = performance.now();
  await hub.app.get(ConfigWatcher).reload();
  const ms = performance.now() - began;
  if (hub.app.get(ServersService).current.length !== count) throw new Error(`The ${count} servers are not in force.`);
  return ms;
}

try {
  const times = { few: [] as number[], many: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    times.few.push(await timeToApply(100));
    await timeToApply(0);
    times.many.push(await timeToApply(1000));
    await timeToApply(0);
  }
  const [many, few] = [median(times.many), median(times.few)];
  report('Applying 1,000 servers × 100', many / few, 12, `(${many.toFixed(0)} ms against ${few.toFixed(0)})`);
} finally {
  await hub.stop();
  await rm(dataDir, { recursive: true });
}
