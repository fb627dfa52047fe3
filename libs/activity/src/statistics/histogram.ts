/** Each bucket ends 19% above the one before, so a percentile is within a tenth of the true one. */
const BUCKETS_PER_DOUBLING = 4;
const FIRST_END_MS = 0.25;

/** Counts of durations, by bucket. It ends at its last bucket that is not empty. */
export type Histogram = number[];

export function count(histogram: Histogram, durationMs: number): void {
  const bucket = Math.max(Math.ceil(BUCKETS_PER_DOUBLING * Math.log2(durationMs / FIRST_END_MS)), 0);
  while (histogram.length <= bucket) histogram.push(0);
  histogram[bucket] = (histogram[bucket] ?? 0) + 1;
}

export function addTo(sum: Histogram, other: readonly number[]): void {
  other.forEach((calls, bucket) => (sum[bucket] = (sum[bucket] ?? 0) + calls));
}

/** The duration that this share of the calls did not exceed: the middle of its bucket. */
export function percentile(histogram: Histogram, share: number): number | null {
  let left = Math.ceil(share * histogram.reduce((sum, calls) => sum + calls, 0));
  const bucket = histogram.findIndex((calls) => calls > 0 && (left -= calls) <= 0);
  return bucket < 0 ? null : Number((FIRST_END_MS * 2 ** ((bucket - 0.5) / BUCKETS_PER_DOUBLING)).toPrecision(3));
}
