import type { TextKind } from '../embedding-provider.ts';
import { toUnitLength } from '../unit-length.ts';
import { loadEncoder } from './encoder.ts';
import { fingerprint, readModelFolder } from './model-folder.ts';
import { pool } from './pooling.ts';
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
