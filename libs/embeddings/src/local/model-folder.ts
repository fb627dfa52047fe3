import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { TextKind } from '../embedding-provider.ts';
import { CONFIG, NO_WEIGHTS, SETTINGS_FILES, TOKENIZER, weightFiles } from './model-files.ts';
import { poolingSchema, type Pooling } from './pooling.ts';

/** A tool's purpose is stated early, and the cost of a text grows faster than its length. */
const MAX_TOKENS = 128;
/** RoBERTa keeps two of its positions for padding. */
const RESERVED_POSITIONS = 2;

const configSchema = z.looseObject({ max_position_embeddings: z.int().default(Infinity) });
const lengthSchema = z.object({ max_seq_length: z.int().nullish() });
const promptsSchema = z.object({ prompts: z.record(z.string(), z.string()).default({}) });
const modulesSchema = z.array(
  z.object({ type: z.string().regex(/\.(Transformer|Pooling|Normalize)$/, 'only pooling may follow the encoder') }),
);

export interface ModelFolder {
  readonly path: string;
  readonly config: unknown;
  /** The file of the weights, within the folder. */
  readonly weights: string;
  readonly maxTokens: number;
  readonly pooling: Pooling;
  readonly prefixes: Readonly<Record<TextKind, string>>;
}

/** Reads how a model is to be run from the files that sentence-transformers and ONNX exports have. */
export function readModelFolder(path: string): ModelFolder {
  const missing = [CONFIG, TOKENIZER].find((file) => !existsSync(join(path, file)));
  if (missing) throw new Error(existsSync(path) ? `it has no ${missing}` : 'there is no such folder');
  const config = readConfig(path);
  const weights = weightFiles(config).find((file) => existsSync(join(path, file)));
  if (!weights) throw new Error(NO_WEIGHTS);

  readJson(path, SETTINGS_FILES.modules, modulesSchema, []);
  const length = readJson(path, SETTINGS_FILES.length, lengthSchema).max_seq_length ?? Infinity;
  const { prompts } = readJson(path, SETTINGS_FILES.prompts, promptsSchema);
  return {
    path,
    config,
    weights,
    maxTokens: Math.min(MAX_TOKENS, length, config.max_position_embeddings - RESERVED_POSITIONS),
    pooling: readJson(path, SETTINGS_FILES.pooling, poolingSchema),
    prefixes: { query: prompts.query ?? '', document: prompts.document ?? prompts.passage ?? '' },
  };
}

export const readConfig = (folder: string): z.infer<typeof configSchema> => readJson(folder, CONFIG, configSchema);

/** A digest of all that decides the vectors: the same wherever the model lies, and another once it is replaced. */
export async function fingerprint({ path, weights, ...settings }: ModelFolder): Promise<string> {
  const hash = createHash('sha256').update(JSON.stringify(settings));
  for (const file of [TOKENIZER, weights]) {
    for await (const chunk of createReadStream(join(path, file))) hash.update(chunk as Buffer);
  }
  return hash.digest('hex').slice(0, 16);
}

export function readJson<T>(folder: string, file: string, schema: z.ZodType<T>, ifAbsent: unknown = {}): T {
  const path = join(folder, file);
  try {
    // TextDecoder drops the byte order mark that editors on Windows add.
    return schema.parse(existsSync(path) ? JSON.parse(new TextDecoder().decode(readFileSync(path))) : ifAbsent);
  } catch (error) {
    throw new Error(`cannot use ${file}: ${reasonOf(error)}`, { cause: error });
  }
}

export function reasonOf(error: unknown): string {
  if (error instanceof z.ZodError) {
    return error.issues.map(({ path, message }) => [...path.slice(-1), message].map(String).join(': ')).join('; ');
  }
  return error instanceof Error ? error.message : String(error);
}
