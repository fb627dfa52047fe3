const NEWLINE = 0x0a;

export interface LineHandlers {
  onLine: (line: string) => void;
  /** A line has just passed the limit. Its end may be far off, or never come. */
  onLimit?: (head: string) => void;
  /** Such a line has ended, and was dropped. Its first and last bytes may still tell whose it was. */
  onOverflow?: (head: string, tail: string) => void;
}

const EXCERPT_BYTES = 256;
const NOTHING = Buffer.alloc(0);

/** Splits bytes into lines in linear time, holding at most `maxBytes` of an unfinished one. */
export class LineReader {
  private parts: Buffer[] = [];
  private size = 0;
  private dropped: { head: Buffer; tail: Buffer } | undefined;

  constructor(
    private readonly maxBytes: number,
    private readonly handlers: LineHandlers,
  ) {}

  push(chunk: Buffer): void {
    let from = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, from)) >= 0; from = end + 1) {
      if (this.size === 0 && end - from <= this.maxBytes) {
        this.handlers.onLine(chunk.toString('utf8', from, end));
      } else {
        this.hold(chunk.subarray(from, end));
        this.flush();
      }
    }
    if (from < chunk.length) this.hold(chunk.subarray(from));
  }

  /** Hands over what is held, as when a stream ends with no newline. */
  flush(): void {
    const { parts, size, dropped } = this;
    this.parts = [];
    this.size = 0;
    this.dropped = undefined;
    if (dropped) this.handlers.onOverflow?.(dropped.head.toString(), dropped.tail.toString());
    else if (size > 0) this.handlers.onLine(Buffer.concat(parts).toString());
  }

  private hold(part: Buffer): void {
    this.size += part.length;
    this.parts.push(part);
    if (this.size <= this.maxBytes) return;
    const isNews = !this.dropped;
    const { head, tail } = this.dropped ?? { head: NOTHING, tail: NOTHING };
    const ends = this.parts.slice(-EXCERPT_BYTES).map((one) => one.subarray(-EXCERPT_BYTES));
    this.dropped = {
      head: Buffer.concat([head, ...this.parts], Math.min(this.size, EXCERPT_BYTES)),
      tail: Buffer.concat([tail, ...ends]).subarray(-EXCERPT_BYTES),
    };
    this.parts = [];
    if (isNews) this.handlers.onLimit?.(this.dropped.head.toString());
  }
}
