// `node bench/tokens/estimate-error.ts FOLDER`: how far the hub's token estimate is from a tokenizer's count.
import { getEncoding } from 'js-tiktoken';
import { estimateTokens } from '../../libs/dispatch/src/tokens/estimate-tokens.ts';
import { readDataSets } from '../search/data-sets.ts';

const encoding = getEncoding('o200k_base');
const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function errorsOn(texts: string[]): string {
  const pairs = texts.map((text) => ({ guess: estimateTokens(text), count: encoding.encode(text, 'all').length }));
  const whole = sum(pairs.map(({ guess }) => guess)) / sum(pairs.map(({ count }) => count)) - 1;
  const each = pairs.map(({ guess, count }) => Math.abs(guess / count - 1)).sort((a, b) => a - b);
  return `${percent(whole)} in all, 95% of tools within ${percent(each[Math.floor(each.length * 0.95)] ?? 0)}`;
}

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Usage: node bench/tokens/estimate-error.ts FOLDER');
for (const { documents, queryFiles } of readDataSets(folder)) {
  const texts = (indent: number): string[] =>
    documents.map(({ definition }) => JSON.stringify(definition, null, indent));
  console.log(`${queryFiles[0]?.name.split('/')[0]}: ${errorsOn(texts(0))}; indented, ${errorsOn(texts(2))}`);
}
