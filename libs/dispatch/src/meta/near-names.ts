import type { View } from '@toolway/view';
import { distance } from 'fastest-levenshtein';

const MAX_NAMES = 5;
const MAX_COMPARED_LENGTH = 128;

/** The same for `getSum`, `get-sum` and `GET_SUM`. */
export const looseKey = (name: string): string => name.toLowerCase().replace(/[\s_.-]+/g, '');

/** A sentence with the caller's own tools whose names are like a wrong one. */
export function nearNamesHint(view: View, wrong: string): string {
  const asked = looseKey(wrong.slice(0, MAX_COMPARED_LENGTH));
  const gapTo = (name: string): number => {
    const key = looseKey(name.slice(0, MAX_COMPARED_LENGTH));
    const gap = distance(asked, key) / Math.max(asked.length, key.length, 1);
    const isPart = Math.min(asked.length, key.length) > 3 && (key.includes(asked) || asked.includes(key));
    return isPart ? gap / 3 : gap;
  };
  const near = view.findable
    .map(({ name, item }) => ({ name, gap: Math.min(gapTo(name), gapTo(item.key)) }))
    .filter(({ gap }) => gap <= 0.4)
    .sort((a, b) => a.gap - b.gap)
    .slice(0, MAX_NAMES);
  return near.length > 0 ? ` Did you mean: ${near.map(({ name }) => name).join(', ')}?` : ' Find it with search_tools.';
}
