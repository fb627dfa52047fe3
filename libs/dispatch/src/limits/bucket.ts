/** A token bucket that holds the calls of one window. */
export class Bucket {
  /** Calls that have not yet drained away. */
  private level = 0;
  private at = performance.now();

  /** How long until it has room for a call; 0 or less if it has now. */
  waitMs(calls: number, windowMs: number): number {
    const now = performance.now();
    const drained = ((now - this.at) * calls) / windowMs;
    // The limit may have been lowered since.
    this.level = Math.max(Math.min(this.level, calls) - drained, 0);
    this.at = now;
    return Math.ceil(((this.level + 1 - calls) * windowMs) / calls);
  }

  add(): void {
    this.level++;
  }
}
