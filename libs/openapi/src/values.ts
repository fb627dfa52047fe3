import { elementsOf, membersOf, parseJson, type JsonText } from '@toolway/protocol';
import type { Encoding } from './operation.ts';

/** An argument that the operation cannot take. Its message is for the model. */
export class ArgumentError extends Error {}

export type Pair = readonly [name: string, value: string];

/** A string as it is. Anything else as it was written, so a long number keeps its digits. */
export const plain = (text: JsonText): string => (text.startsWith('"') ? (parseJson(text) as string) : text);

/** By way of bytes, since half of a surrogate pair cannot be encoded. */
export const encoded = (text: string): string => encodeURIComponent(Buffer.from(text).toString());

const presentMembers = (text: JsonText): Pair[] => [...membersOf(text)].filter(([, value]) => value !== 'null');

/** A value as a row of words, each with its key if the value is an object and `explode` is on. */
function wordsOf(text: JsonText, explode: boolean, encode: (word: string) => string): string[] {
  if (text.startsWith('[')) return elementsOf(text).map((element) => encode(plain(element)));
  if (!text.startsWith('{')) return [encode(plain(text))];
  return presentMembers(text).flatMap(([key, value]) => {
    const pair = [encode(key), encode(plain(value))];
    return explode ? pair.join('=') : pair;
  });
}

/** The styles of paths and headers: `simple`, `label` and `matrix`. */
export function joined(name: string, text: JsonText, { style, explode = false }: Encoding, encode = encoded): string {
  if (style === 'json') return encode(text);
  const words = wordsOf(text, explode, encode);
  if (style === 'label') return `.${words.join(explode ? '.' : ',')}`;
  if (style !== 'matrix') return words.join();
  const prefix = explode && text.startsWith('{') ? ';' : `;${encode(name)}=`;
  return prefix + words.join(explode ? prefix : ',');
}

function deepPairs(name: string, text: JsonText): Pair[] {
  if (text.startsWith('[')) return elementsOf(text).flatMap((element, at) => deepPairs(`${name}[${at}]`, element));
  if (text.startsWith('{')) return presentMembers(text).flatMap(([key, value]) => deepPairs(`${name}[${key}]`, value));
  return [[name, encoded(plain(text))]];
}

const DELIMITERS: Partial<Record<string, string>> = { spaceDelimited: '%20', pipeDelimited: '%7C' };

/** The styles of queries, cookies and forms. The values are encoded, and the names are not. */
export function pairsOf(
  name: string,
  text: JsonText,
  { style = 'form', explode = style === 'form' }: Encoding,
): Pair[] {
  if (style === 'json') return [[name, encoded(text)]];
  if (style === 'deepObject') return deepPairs(name, text);
  if (explode && text.startsWith('{')) return presentMembers(text).map(([key, value]) => [key, encoded(plain(value))]);
  const words = wordsOf(text, false, encoded);
  return explode ? words.map((word) => [name, word]) : [[name, words.join(DELIMITERS[style] ?? ',')]];
}

export const written = (pairs: readonly Pair[], separator = '&'): string =>
  pairs.map(([name, value]) => `${encoded(name)}=${value}`).join(separator);
