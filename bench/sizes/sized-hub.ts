import { readFile, writeFile } from 'node:fs/promises';
import { stripTypeScriptTypes } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ECHO_SERVER, limitedConfig, numbered, type Hub } from '../relay/gateways.ts';
import { launchHub, scrape } from '../relay/processes.ts';
import type { Storage } from '../relay/storage.ts';

const TOOLS_PER_SERVER = 25;
const POLL_MS = 200;
const PATIENCE_MS = 120_000;

export interface Size {
  readonly servers: number;
  /** Each has a key of its own. */
  readonly sessions: number;
}

export interface SizedHub extends Hub {
  /** What Node runs for each server. */
  readonly serverArgs: string[];
  /** From the launch, until it serves and until all its servers are up. */
  readonly startMs: { serving: number; allUp: number };
}

/** Stripping the types would be most of each server's start and memory. */
async function plainEchoServer(folder: string): Promise<string> {
  const path = join(folder, 'echo-server.mjs');
  await writeFile(path, stripTypeScriptTypes(await readFile(ECHO_SERVER, 'utf8')));
  return path;
}

export async function startSizedHub(size: Size, storage: Storage): Promise<SizedHub> {
  const servers = numbered('s', size.servers);
  const keys = numbered('bench-key-', size.sessions);
  const tools = servers.flatMap((server) => numbered(`${server}-tool_`, TOOLS_PER_SERVER));
  const serverArgs = [await plainEchoServer(storage.folder), String(TOOLS_PER_SERVER)];

  const began = performance.now();
  const hub = await launchHub(limitedConfig(servers, serverArgs, keys), storage);
  const serving = performance.now() - began;
  try {
    while ((await scrape(hub)).match(/^toolway_instance_state\{.*state="ready"/gm)?.length !== size.servers) {
      if (performance.now() - began > PATIENCE_MS) throw new Error('The servers did not all start.');
      await sleep(POLL_MS);
    }
  } catch (error) {
    await hub.stop();
    throw error;
  }
  return { ...hub, keys, tools, calls: 0, storage, serverArgs, startMs: { serving, allUp: performance.now() - began } };
}
