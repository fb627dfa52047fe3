// What it costs to load an OpenAPI description: made-up ones of two sizes, or the files that are named.
// docs/rest-services.md gives the method.
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { CatalogService, History } from '@toolway/catalog';
import { ChangesService } from '@toolway/changes';
import { createLogger, Environment } from '@toolway/environment';
import { ServersService } from '@toolway/servers';
import { Supervisor } from '@toolway/supervision';
import { startHub } from '../../apps/hub/src/start-hub.ts';
import { median } from '../relay/measures.ts';
import { report } from '../relay/report.ts';
import { madeUpService } from './made-up-service.ts';

const ROUNDS = 3;
const SETTLE_MS = 1500;
const ACTOR = { kind: 'system', name: 'benchmark' } as const;

let description = '';
const site = createServer((_request, response) => response.end(description)).listen(0, '127.0.0.1');
await once(site, 'listening');
const url = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;

const dataDir = await mkdtemp(join(tmpdir(), 'toolway-bench-'));
const config = join(dataDir, 'mcp_settings.json');
await writeFile(config, '{"mcpServers": {}}');
const environment = new Environment(
  { config, dataDir },
  { PORT: '0', TOOLWAY_EMBEDDINGS: 'off', TOOLWAY_LOG_LEVEL: 'error' },
);
const hub = await startHub({ environment, logger: createLogger(environment), hasTerminal: false });
const [changes, servers, catalog] = [
  hub.app.get(ChangesService),
  hub.app.get(ServersService),
  hub.app.get(CatalogService),
];

function heapMb(): number {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed / 1e6;
}

/** From the saved definition until its tools are listed. A pause is counted until they are stored too. */
async function load() {
  const id = crypto.randomUUID();
  const before = heapMb();
  const pauses = monitorEventLoopDelay({ resolution: 1 });
  pauses.enable();
  const began = performance.now();
  // An address of its own, or the hub would remember the last round.
  const connection = { type: 'openapi', url, openapi: { url: `${url}/${id}` } } as const;
  const ended = new AbortController();
  const failed = async (): Promise<never> => {
    for (;;) {
      await once(hub.app.get(Supervisor).events, 'status', ended);
      const failure = hub.app.get(Supervisor).poolOf(id)?.instances[0]?.failures.last?.failure;
      if (failure) throw failure;
    }
  };
  await Promise.all([
    Promise.race([once(catalog.events, 'read'), failed()]),
    changes.write(ACTOR, (change) => servers.save(change, [{ id, name: 'service', connection }])),
  ]);
  ended.abort();
  const seconds = (performance.now() - began) / 1000;
  const { items = [], problems = [] } = catalog.current.offers.get(id)?.lists.tools ?? {};
  await Promise.all([hub.app.get(History).flush(), catalog.stop()]);
  pauses.disable();
  const figures = { seconds, pauseMs: pauses.max / 1e6, heapMb: heapMb() - before, tools: items.length, problems };
  await changes.write(ACTOR, (change) => servers.remove(change, [id]));
  // Or the next round would be credited with what this one lets go of.
  await setTimeout(SETTLE_MS);
  return figures;
}

async function measure(name: string, text: string) {
  description = text;
  const rounds: Awaited<ReturnType<typeof load>>[] = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push(await load());
  const [seconds = 0, pauseMs = 0, heap = 0] = (['seconds', 'pauseMs', 'heapMb'] as const).map((figure) =>
    median(rounds.map((round) => round[figure])),
  );
  const { tools = 0, problems = [] } = rounds[0] ?? {};
  console.log(
    `${name}: ${(text.length / 1e6).toFixed(1)} MB, ${tools} tools in ${seconds.toFixed(2)} s, ${heap.toFixed(0)} MB of heap, longest pause ${pauseMs.toFixed(0)} ms`,
  );
  for (const problem of problems) console.log(`  ${problem}`);
  return { seconds, pauseMs, heap };
}

try {
  const files = process.argv.slice(2);
  for (const file of files) await measure(basename(file), await readFile(file, 'utf8'));
  if (files.length === 0) {
    const [small, large] = [await measure('Small', madeUpService(400)), await measure('Large', madeUpService(4000))];
    report('Time for 4,000 operations, × of 400', large.seconds / small.seconds, 12);
    report('Heap for 4,000 operations, × of 400', large.heap / small.heap, 12);
    report('Longest pause, × the time to load', large.pauseMs / 1000 / large.seconds, 0.1);
  }
} finally {
  await hub.stop();
  site.close();
  await rm(dataDir, { recursive: true });
}
