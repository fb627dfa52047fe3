const MAX_LINES = 1000;
const MAX_LENGTH = 256 * 1024;

export interface LogLine {
  /** Rises by one with each line of an instance, so a reader can go on where it stopped. */
  readonly serial: number;
  readonly at: number;
  /** `hub` for what the hub says of the instance. */
  readonly source: 'server' | 'hub';
  /** The client whose own copy of the instance it is about. */
  readonly client: string | undefined;
  readonly text: string;
}

/** The latest lines of an instance, across its restarts. They come with their secrets masked. */
export class InstanceLog {
  private readonly lines: LogLine[] = [];
  private length = 0;
  private serial = 0;

  add(source: LogLine['source'], client: string | undefined, text: string): LogLine {
    const line = { serial: ++this.serial, at: Date.now(), source, client, text };
    this.lines.push(line);
    this.length += text.length;
    while (this.lines.length > MAX_LINES || this.length > MAX_LENGTH)
      this.length -= this.lines.shift()?.text.length ?? 0;
    return line;
  }

  after(serial: number): LogLine[] {
    return this.lines.filter((line) => line.serial > serial);
  }
}
