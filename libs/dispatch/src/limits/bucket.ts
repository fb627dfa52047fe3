/** A token bucket that holds the calls of one window. Calls that other replicas admitted can overfill it. */
export class Bucket {
  /** Calls that have not yet drained away. */
  level = 0;
  private at = performance.now();

  constructor(
    public calls: number,
    public windowMs: number,
  ) {}

  /** Brings it up to now, under the limit that is now in force. */
  drain(calls: number, windowMs: number): this {
    const now = performance.now();
    const held = calls < this.calls ? Math.min(this.level, calls) : this.level;
    this.level = Math.max(held - ((now - this.at) * calls) / windowMs, 0);
    this.at = now;
    this.calls = calls;
    this.windowMs = windowMs;
    return this;
  }

  /** How long until it has room for a call; 0 or less if it has now. */
  get waitMs(): number {
    return Math.ceil(((this.level + 1 - this.calls) * this.windowMs) / this.calls);
  }
}
