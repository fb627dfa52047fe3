import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Reading } from './probe.ts';
import type { Storage } from './storage.ts';

const METRICS_TOKEN = 'the-token-of-the-benchmark';
const LISTENING = /running at (\S+)\n/;

export const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

export const CLI = pathOf('../../dist/apps/cli/src/main.js');

/** A process under measurement. */
export interface Running {
  readonly url: URL;
  /** Resolves once all that it has printed passes the test. */
  printed(test: Pick<RegExp, 'test'>): Promise<void>;
  read(what: Reading): Promise<number>;
  stop(): Promise<void>;
}

/** Resolves when it listens. */
export async function launch(script: string, args: string[], variables: object = {}): Promise<Running> {
  const child = fork(script, args, {
    execArgv: [...process.execArgv, '--expose-gc', '--import', new URL('probe.ts', import.meta.url).href],
    env: { PATH: process.env.PATH, ...variables },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  const exited = once(child, 'exit');
  let [output, logEnd] = ['', ''];
  child.stderr?.on('data', (chunk: Buffer) => (logEnd = (logEnd + chunk.toString()).slice(-2000)));
  child.stdout?.on('data', (chunk: Buffer) => (output += chunk.toString()));
  const printed: Running['printed'] = (test) =>
    new Promise((resolve, reject) => {
      const look = (): void => {
        if (test.test(output)) resolve();
        else child.stdout?.once('data', look);
      };
      look();
      void exited.then((how) => reject(new Error(`${script} ended (${how.join(' ').trim()}): ${output}${logEnd}`)));
    });
  await printed(LISTENING);
  return {
    url: new URL(`${LISTENING.exec(output)?.[1]}/mcp`),
    printed,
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

/** The built hub as users run it. */
export async function launchHub(config: object, { folder, variables }: Storage): Promise<Running> {
  const path = join(folder, 'mcp_settings.json');
  await writeFile(path, JSON.stringify(config));
  return launch(CLI, ['start', '--config', path, '--data-dir', folder], {
    ...variables,
    PORT: '0',
    TOOLWAY_EMBEDDINGS: 'off',
    TOOLWAY_METRICS_TOKEN: METRICS_TOKEN,
  });
}

/** Reads a hub's metrics, as Prometheus would. */
export async function scrape({ url }: Pick<Running, 'url'>): Promise<string> {
  const response = await fetch(new URL('/metrics', url), { headers: { authorization: `Bearer ${METRICS_TOKEN}` } });
  const text = await response.text();
  if (!text.includes('toolway_calls_total')) throw new Error(`No metrics: ${text.slice(0, 200)}`);
  return text;
}
