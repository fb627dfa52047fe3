import * as tokenizers from '@huggingface/tokenizers';
import { z } from 'zod';
import { SETTINGS_FILES, TOKENIZER } from './model-files.ts';
import { readJson, type ModelFolder } from './model-folder.ts';

/** The package's own declarations do not resolve under `nodenext`. */
const { Tokenizer } = tokenizers as {
  Tokenizer: new (definition: object, config: object) => { encode(text: string): { ids: number[] } };
};

/** Tokens are shorter than this on average, so the characters beyond would be tokenized only to be dropped. */
const CHARACTERS_PER_TOKEN = 16;

/** Gives a text's token ids. A long text loses its end, but not the token that closes it. */
export function loadTokenizer({ path, maxTokens }: ModelFolder): (text: string) => number[] {
  const read = (file: string) => readJson(path, file, z.looseObject({}));
  const tokenizer = new Tokenizer(read(TOKENIZER), read(SETTINGS_FILES.tokenizer));
  const closing = tokenizer.encode('').ids.slice(-1);
  return (text) => {
    const { ids } = tokenizer.encode(text.slice(0, maxTokens * CHARACTERS_PER_TOKEN));
    return ids.length > maxTokens ? [...ids.slice(0, maxTokens - closing.length), ...closing] : ids;
  };
}
