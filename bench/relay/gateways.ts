import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
export const ECHO_SERVER = pathOf('echo-server.ts');

/** A process under measurement, with the echo server behind it. */
export interface Gateway {
  readonly url: URL;
  readonly keys: readonly string[];
  readonly tools: readonly string[];
  /** Its clients speak the modern era. */
  readonly isModern?: true;
  /** CPU in microseconds, or the heap in bytes after a full collection. */
  read(what: 'cpu' | 'memory'): Promise<number>;
  stop(): Promise<void>;
}

type Running = Omit<Gateway, 'keys' | 'tools'>;

const numbered = (prefix: string, count: number): string[] =>
  Array.from({ length: count }, (_, at) => `${prefix}${at}`);

async function launch(script: string, args: string[], isReady: RegExp): Promise<Running> {
  const child = fork(script, args, {
    execArgv: [...process.execArgv, '--expose-gc', '--import', new URL('probe.ts', import.meta.url).href],
    env: { PATH: process.env.PATH, PORT: '0', TOOLWAY_EMBEDDINGS: 'off' },
    stdio: ['ignore', 'pipe', 'ignore', 'ipc'],
  });
  const exited = once(child, 'exit');
  let output = '';
  await new Promise<void>((resolve, reject) => {
    child.stdout?.on('data', (chunk: Buffer) => isReady.test((output += chunk.toString())) && resolve());
    void exited.then(() => reject(new Error(`${script} ended: ${output}`)));
  });
  return {
    url: new URL(`${/running at (\S+)/.exec(output)?.[1]}/mcp`),
    async read(what) {
      child.send(what);
      return ((await once(child, 'message')) as [number])[0];
    },
    async stop() {
      child.kill();
      await exited;
    },
  };
}

export async function startFloor(): Promise<Gateway> {
  const floor = await launch(pathOf('floor.ts'), [ECHO_SERVER, '10'], /running at \S+\n/);
  return { ...floor, keys: numbered('bench-key-', 10), tools: numbered('tool_', 10) };
}

/** The built hub as users run it, on a new embedded database. */
export async function startHubOn(config: object, isReady: RegExp): Promise<Running> {
  const folder = await mkdtemp(join(tmpdir(), 'toolway-bench-'));
  const path = join(folder, 'mcp_settings.json');
  await writeFile(path, JSON.stringify(config));
  const command = pathOf('../../dist/apps/cli/src/main.js');
  const hub = await launch(command, ['start', '--config', path, '--data-dir', folder], isReady);
  return { ...hub, stop: () => hub.stop().then(() => rm(folder, { recursive: true })) };
}

/** A hub with this many tools and as many keys. Each key has a rate limit and the server a quota, which none reaches. */
export async function startHub(size: number): Promise<Gateway> {
  const keys = numbered('bench-key-', size);
  const limits = { callsPerMinute: 1e9 };
  const config = {
    mcpServers: {
      echo: { command: process.execPath, args: [ECHO_SERVER, String(size)], limits: { callsPerDay: 1e9 } },
    },
    bearerKeys: keys.map((token, at) => ({
      name: `${at}`,
      token,
      accessType: 'servers',
      allowedServers: ['echo'],
      limits,
    })),
  };
  return { ...(await startHubOn(config, /echo +(ready|still)/)), keys, tools: numbered('echo-tool_', size) };
}
