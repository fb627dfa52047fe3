import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { z } from 'zod';
import { HIDDEN_STATES } from './graph/architecture.ts';
import { bert } from './graph/bert.ts';
import { modernBert } from './graph/modern-bert.ts';
import { Safetensors } from './graph/safetensors.ts';
import { modelTypeSchema, SAFETENSORS } from './model-files.ts';
import type { ModelFolder } from './model-folder.ts';

/** Gives the final vectors of one text's tokens, end to end. */
export type Encoder = (tokens: readonly number[]) => Promise<Float32Array>;

const ARCHITECTURES = { bert, roberta: bert, 'xlm-roberta': bert, modernbert: modernBert };

/** What it opens lasts as long as the thread. */
export function loadEncoder(folder: ModelFolder): Promise<Encoder> {
  // More threads would take the cores that relay calls.
  env.wasm.numThreads = 1;
  env.logLevel = 'fatal';
  return folder.weights === SAFETENSORS ? fromSafetensors(folder) : fromExport(folder);
}

/** The vocabulary is most of a multilingual model, and a text needs few of its rows, so it stays on disk. */
async function fromSafetensors({ path, config, maxTokens }: ModelFolder): Promise<Encoder> {
  const architecture = ARCHITECTURES[z.object({ model_type: modelTypeSchema }).parse(config).model_type];
  const weights = new Safetensors(openSync(join(path, SAFETENSORS), 'r'));
  const session = await createSession(architecture.build(config, weights, maxTokens));
  return (tokens) => {
    const { values, shape } = weights.rows(architecture.vocabulary, tokens);
    return run(session, { words: new Tensor(values, shape), positions: new Tensor(int64([...tokens.keys()])) });
  };
}

async function fromExport({ path, weights }: ModelFolder): Promise<Encoder> {
  const session = await createSession(readFileSync(join(path, weights)));
  return (tokens) => {
    const row = (values: readonly number[]) => new Tensor(int64(values), [1, tokens.length]);
    return run(session, {
      input_ids: row(tokens),
      attention_mask: row(tokens.map(() => 1)),
      token_type_ids: row(tokens.map(() => 0)),
      position_ids: row([...tokens.keys()]),
    });
  };
}

function createSession(model: Uint8Array): Promise<InferenceSession> {
  return InferenceSession.create(model, { logSeverityLevel: 4 });
}

async function run(session: InferenceSession, inputs: Record<string, Tensor>): Promise<Float32Array> {
  const feeds = Object.entries(inputs).filter(([name]) => session.inputNames.includes(name));
  const outputs = await session.run(Object.fromEntries(feeds));
  const states = (outputs[HIDDEN_STATES] ?? outputs.token_embeddings)?.data;
  if (!(states instanceof Float32Array)) throw new Error(`it gives no ${HIDDEN_STATES}, so it is no text encoder`);
  return states;
}

function int64(values: readonly number[]): BigInt64Array {
  return BigInt64Array.from(values, BigInt);
}
