import { EventEmitter } from 'node:events';

const MAX_LINES = 2000;

export interface TailLine {
  /** Rises by one with each line. */
  readonly serial: number;
  /** As pino wrote it. */
  readonly json: string;
}

/** The latest lines of the hub's log. */
export class LogTail {
  readonly events = new EventEmitter<{ line: [TailLine] }>();
  readonly lines: TailLine[] = [];
  /** Of all the lines that were ever added. */
  readonly counts = { warn: 0, error: 0 };
  private serial = 0;

  add(json: string): void {
    const line = { serial: ++this.serial, json };
    if (this.lines.push(line) > MAX_LINES) this.lines.shift();
    if (json.startsWith('{"level":"warn"')) this.counts.warn++;
    else if (json.startsWith('{"level":"error"')) this.counts.error++;
    this.events.emit('line', line);
  }
}
