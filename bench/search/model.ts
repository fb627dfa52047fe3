import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chooseProvider, openProvider, type TextKind } from '@toolway/embeddings';
import { Environment, OutboundHttp } from '@toolway/environment';
import { DEFAULT_SETTINGS } from '@toolway/settings';

/** Within every known service's limit. */
const BATCH_SIZE = 8;

/** Where the benchmarks keep a downloaded model. */
export const BENCH_DIR = join(tmpdir(), 'toolway-search-bench');

export interface Model {
  readonly name: string;
  /** By text. */
  embed(texts: readonly string[], kind: TextKind): Promise<Map<string, Float32Array>>;
}

function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

/** The provider that the hub's variables name, or nothing if they turn embeddings off. It embeds a text once. */
export async function openModel(cacheFile: string | undefined, signal: AbortSignal): Promise<Model | undefined> {
  const environment = new Environment({ dataDir: BENCH_DIR }, process.env);
  const choice = chooseProvider(DEFAULT_SETTINGS, environment);
  if (!choice) return undefined;
  const provider = await openProvider(choice, {
    environment,
    http: new OutboundHttp(environment),
    signal,
    onDownload: (bytes, total) => showProgress(`Downloading ${choice.model}: ${Math.floor((100 * bytes) / total)}%`),
  });
  const known = readCache(cacheFile);

  return {
    name: choice.model,
    async embed(texts, kind) {
      const keyOf = (text: string) => `${provider.id} ${kind} ${text}`;
      const missing = [...new Set(texts)].filter((text) => !known.has(keyOf(text)));
      for (let done = 0; done < missing.length; done += BATCH_SIZE) {
        showProgress(`Embedding: ${done} of ${missing.length}`);
        const batch = missing.slice(done, done + BATCH_SIZE);
        for (const [index, vector] of (await provider.embed(batch, kind, signal)).entries()) {
          const key = keyOf(batch[index] ?? '');
          known.set(key, vector);
          if (cacheFile) appendFileSync(cacheFile, `${JSON.stringify([key, [...vector]])}\n`);
        }
      }
      showProgress('');
      return new Map(texts.map((text) => [text, known.get(keyOf(text)) ?? new Float32Array()]));
    },
  };
}

function readCache(file: string | undefined): Map<string, Float32Array> {
  const lines = file && existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  const entries = lines.map((line) => JSON.parse(line) as [string, number[]]);
  return new Map(entries.map(([key, values]) => [key, Float32Array.from(values)]));
}
