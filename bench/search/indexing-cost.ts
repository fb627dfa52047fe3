import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { GRANT_ALL, principalOf } from '@toolway/access';
import { ChangesService } from '@toolway/changes';
import { EmbeddingsService } from '@toolway/embeddings';
import { createLogger, Environment } from '@toolway/environment';
import { SearchService } from '@toolway/search';
import { SettingsService } from '@toolway/settings';
import { ViewsService } from '@toolway/view';
import { startHub, type Hub } from '../../apps/hub/src/start-hub.ts';
import type { ToolDocument } from '../../libs/search/src/tool-document.ts';
import { QUERIES } from './made-up-tools.ts';
import { median } from './median.ts';
import { BENCH_DIR } from './model.ts';

const FIXTURE = fileURLToPath(new URL('../../test/fixtures/fixture-server.mjs', import.meta.url));
const PATIENCE_MS = 1_800_000;
const POLL_MS = 250;
const CALLER = principalOf({ kind: 'anonymous', id: '', name: 'bench', user: undefined, grants: [GRANT_ALL] });

/** By the clock, and as the CPU time of all the hub's threads, which other programs do not add to. */
export interface Time {
  readonly ms: number;
  readonly cpuMs: number;
}

export interface IndexingCost {
  /** With the download, the first time. */
  readonly loading: Time;
  readonly indexing: Time;
  readonly mainThreadShare: number;
  readonly search: Time;
  readonly repeat: Time;
  /** Resident memory, over that of the same hub with embeddings off. */
  readonly addedBytes: number;
}

/** Starts a hub on these tools with embeddings off, and turns them on. */
export async function measureIndexing(documents: readonly ToolDocument[]): Promise<IndexingCost> {
  const dataDir = await mkdtemp(join(tmpdir(), 'toolway-'));
  let hub: Hub | undefined;
  try {
    await mkdir(join(BENCH_DIR, 'models'), { recursive: true });
    await symlink(join(BENCH_DIR, 'models'), join(dataDir, 'models'), 'junction');
    const flags = { config: await writeConfig(dataDir, documents), dataDir, port: '0' };
    const { PATH, HF_ENDPOINT, TOOLWAY_EMBEDDING_MODEL } = process.env;
    const environment = new Environment(flags, {
      PATH,
      HF_ENDPOINT,
      TOOLWAY_EMBEDDING_MODEL,
      TOOLWAY_LOG_LEVEL: 'warn',
    });
    hub = await startHub({ environment, logger: createLogger(environment), hasTerminal: false });
    return await measureIn(hub, documents.length);
  } finally {
    await hub?.stop();
    await rm(dataDir, { recursive: true });
  }
}

async function writeConfig(folder: string, documents: readonly ToolDocument[]): Promise<string> {
  const [tools, config] = [join(folder, 'tools.json'), join(folder, 'mcp_settings.json')];
  // One server offers them all, so each name needs a number. Their schemas are not embedded, and may be invalid.
  const definitions = documents.map(({ name, definition: { description } }, index) => ({
    name: `${name}_${index}`,
    description: description ?? '',
    inputSchema: { type: 'object' },
  }));
  await writeFile(tools, JSON.stringify(definitions));
  const mcpServers = { bench: { command: process.execPath, args: [FIXTURE, '--tools-file', tools, '--only-extra'] } };
  await writeFile(config, JSON.stringify({ mcpServers, systemConfig: { smartRouting: { enabled: false } } }));
  return config;
}

async function measureIn({ app }: Hub, tools: number): Promise<IndexingCost> {
  const views = app.get(ViewsService);
  const view = () => views.of(views.endpointAt('$smart'), CALLER);
  const search = (query: string) => app.get(SearchService).search(view(), query, 10);
  const searchTimes = async (): Promise<Time> => {
    const times = [];
    for (const query of QUERIES) {
      times.push(
        await timed(async () => {
          const { mode, reason } = await search(query);
          if (mode !== 'hybrid') throw new Error(`A search was not by meaning. ${reason ?? ''}`);
        }),
      );
    }
    return { ms: median(times.map(({ ms }) => ms)), cpuMs: median(times.map(({ cpuMs }) => cpuMs)) };
  };

  await timeUntil(() => view().list('tools').length === tools);
  await search('warm up');
  const bytesBefore = process.memoryUsage.rss();
  await app
    .get(ChangesService)
    .write({ kind: 'file', name: 'bench' }, (change) =>
      app.get(SettingsService).update(change, { 'smartRouting.enabled': true }),
    );
  const loading = await timeUntil(() => Boolean(app.get(EmbeddingsService).indexer?.vectors.size));
  const usage = performance.eventLoopUtilization();
  const indexing = await timeUntil(async () => (await search('ready')).mode === 'hybrid');
  return {
    loading,
    indexing,
    mainThreadShare: performance.eventLoopUtilization(usage).utilization,
    search: await searchTimes(),
    repeat: await searchTimes(),
    addedBytes: process.memoryUsage.rss() - bytesBefore,
  };
}

async function timed(work: () => Promise<void>): Promise<Time> {
  const [start, usage] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(usage);
  return { ms: performance.now() - start, cpuMs: (user + system) / 1000 };
}

function timeUntil(holds: () => boolean | Promise<boolean>): Promise<Time> {
  const deadline = performance.now() + PATIENCE_MS;
  return timed(async () => {
    while (!(await holds())) {
      if (performance.now() > deadline) throw new Error('The hub did not finish in half an hour.');
      await sleep(POLL_MS);
    }
  });
}
