import type { Failure } from '@toolway/upstreams';

/** A run this long ends a series of failures. */
const STABLE_MS = 30_000;
const CRASH_LOOP_FAILURES = 5;

/** How an instance has been failing. */
export class Failures {
  last: { readonly failure: Failure; readonly at: number } | undefined;
  /** Whether the last one ended a run that had been ready. */
  wasCrash = false;
  private series = 0;
  private readySince: number | undefined;

  /** In a row, with no stable run since. */
  get count(): number {
    return this.readySince !== undefined && performance.now() - this.readySince > STABLE_MS ? 0 : this.series;
  }

  get isLoop(): boolean {
    return this.count >= CRASH_LOOP_FAILURES;
  }

  noteReady(): void {
    this.readySince = performance.now();
  }

  /** A run has been ended on purpose. */
  noteEnd(): void {
    if (this.readySince !== undefined) this.series = 0;
    this.readySince = undefined;
  }

  note(failure: Failure): void {
    this.series = this.count + 1;
    this.wasCrash = this.readySince !== undefined;
    this.readySince = undefined;
    this.last = { failure, at: Date.now() };
  }
}
