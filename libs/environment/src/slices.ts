import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 5;

/** Maps a long list without holding up the calls that share the thread. */
export async function mapInSlices<From, To>(
  items: readonly From[],
  map: (item: From, index: number) => To,
): Promise<To[]> {
  const mapped: To[] = [];
  let sliceEnd = performance.now() + SLICE_MS;
  for (const item of items) {
    mapped.push(map(item, mapped.length));
    if (performance.now() < sliceEnd) continue;
    await nextTurn();
    sliceEnd = performance.now() + SLICE_MS;
  }
  return mapped;
}
