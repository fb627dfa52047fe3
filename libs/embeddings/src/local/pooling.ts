import { z } from 'zod';

/** Which tokens' vectors make the text's: the first, the last, or all. */
const modeSchema = z.enum(['cls', 'lasttoken', 'mean'], 'the pooling must be cls, lasttoken or mean');
export type Pooling = z.infer<typeof modeSchema>;

const FLAG = /^pooling_mode_(.+?)(?:_tokens?)?$/;

/** sentence-transformers names the mode, and its older releases set a flag for each. */
export const poolingSchema = z
  .record(z.string(), z.unknown())
  .transform((config) => {
    const flagged = Object.keys(config).flatMap((key) => (config[key] === true ? (FLAG.exec(key)?.[1] ?? []) : []));
    return config.pooling_mode ?? (flagged.join() || 'mean');
  })
  .pipe(modeSchema);

export function pool(states: Float32Array, tokens: number, pooling: Pooling): Float32Array {
  const width = states.length / tokens;
  if (pooling === 'cls') return states.subarray(0, width);
  if (pooling === 'lasttoken') return states.subarray(-width);
  const sum = new Float32Array(width);
  states.forEach((value, cell) => (sum[cell % width] = (sum[cell % width] ?? 0) + value));
  return sum;
}
