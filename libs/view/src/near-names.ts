import { distance } from 'fastest-levenshtein';
import type { Entry } from './entry.ts';

const MAX_GAP = 0.4;
const MAX_COMPARED_LENGTH = 128;

/** The same for `getSum`, `get-sum` and `GET_SUM`. */
export const looseKey = (name: string): string => name.toLowerCase().replace(/[\s_.-]+/g, '');

/** The entries whose public or own names are like a wrong one, the likest first. */
export function nearEntries(entries: readonly Entry[], wrong: string): Entry[] {
  const asked = looseKey(wrong.slice(0, MAX_COMPARED_LENGTH));
  const gapTo = (name: string): number => {
    const key = looseKey(name.slice(0, MAX_COMPARED_LENGTH));
    const gap = distance(asked, key) / Math.max(asked.length, key.length, 1);
    const isPart = Math.min(asked.length, key.length) > 3 && (key.includes(asked) || asked.includes(key));
    return isPart ? gap / 3 : gap;
  };
  return entries
    .map((entry) => ({ entry, gap: Math.min(gapTo(entry.name), gapTo(entry.item.key)) }))
    .filter(({ gap }) => gap <= MAX_GAP)
    .sort((a, b) => a.gap - b.gap)
    .map(({ entry }) => entry);
}
