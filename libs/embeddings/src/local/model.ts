import type { TextKind } from '../embedding-provider.ts';
import { toUnitLength } from '../unit-length.ts';
import { loadEncoder } from './encoder.ts';
import { fingerprint, readModelFolder, type ModelFolder } from './model-folder.ts';
import { loadTokenizer } from './tokenizer.ts';

export interface Model {
  readonly fingerprint: string;
  embed(text: string, kind: TextKind): Promise<Float32Array>;
}

/** Loads a model into the calling thread, which is busy for as long as a text takes. */
export async function loadModel(path: string): Promise<Model> {
  const folder = readModelFolder(path);
  const encode = await loadEncoder(folder);
  const tokenize = loadTokenizer(folder);
  const embed = async (text: string, kind: TextKind) => {
    const tokens = tokenize(folder.prefixes[kind] + text);
    return toUnitLength(pool(await encode(tokens), tokens.length, folder.pooling));
  };
  // A model that loads but cannot run should fail now, not in the first search.
  await embed('ready', 'query');
  return { fingerprint: await fingerprint(folder), embed };
}

function pool(states: Float32Array, tokens: number, pooling: ModelFolder['pooling']): Float32Array {
  const width = states.length / tokens;
  if (pooling === 'first') return states.subarray(0, width);
  if (pooling === 'last') return states.subarray(-width);
  const sum = new Float32Array(width);
  states.forEach((value, cell) => (sum[cell % width] = (sum[cell % width] ?? 0) + value));
  return sum;
}
