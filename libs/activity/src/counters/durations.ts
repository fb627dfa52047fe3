/** The upper bounds of the buckets, from a local echo to a tool that runs for minutes. */
export const BOUNDS_MS = [1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000, 300_000];

/** A histogram that is cheap to add to. Each duration is in one bucket, and the last bucket has no bound. */
export class Durations {
  readonly buckets = new Float64Array(BOUNDS_MS.length + 1);
  totalMs = 0;

  add(ms: number): void {
    let bucket = 0;
    while (ms > (BOUNDS_MS[bucket] ?? Infinity)) bucket++;
    this.buckets[bucket] = (this.buckets[bucket] ?? 0) + 1;
    this.totalMs += ms;
  }
}
