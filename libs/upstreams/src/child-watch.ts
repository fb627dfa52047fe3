import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import { LineReader } from '@toolway/protocol';

const MAX_LOG_LINE_BYTES = 16_384;
const LINES_PER_MS = 10;
/** A child that has been quiet may print this long's worth at once. */
const BURST_MS = 500;
/** How long a dead child's last output is waited for; a grandchild may hold the pipes open for ever. */
const LAST_OUTPUT_MS = 50;
/** Pipes and sockets close just before a process ends, and its exit code is the better cause. */
export const EXIT_CODE_MS = 500;

export const isRunning = (child: ChildProcess): boolean => child.exitCode === null && child.signalCode === null;

/**
 * Makes a child that floods its log wait, rather than every other server's calls. `read` tells how many lines a chunk
 * gave the log.
 */
export function readPaced(child: ChildProcess, pipe: Readable, read: (chunk: Buffer) => number): void {
  let dueAt = -Infinity;
  const resume = (): void => void pipe.resume();
  child.once('exit', resume);
  pipe.on('data', (chunk: Buffer) => {
    const lines = read(chunk);
    if (lines === 0) return;
    const now = performance.now();
    dueAt = Math.max(dueAt, now - BURST_MS) + lines / LINES_PER_MS;
    if (dueAt <= now || !isRunning(child)) return;
    pipe.pause();
    setTimeout(resume, dueAt - now).unref();
  });
}

export function readLog(child: ChildProcess, pipe: Readable, onLine: (line: string) => void): LineReader {
  let lines = 0;
  const take = (line: string): void => {
    lines++;
    onLine(line);
  };
  const reader = new LineReader(MAX_LOG_LINE_BYTES, {
    onLine: take,
    // The last word may be the start of a secret, which no mask would know.
    onOverflow: (head) => take(`${head.replace(/\S*$/, '')}… (a long line was left out)`),
  });
  readPaced(child, pipe, (chunk) => {
    lines = 0;
    reader.push(chunk);
    return lines;
  });
  return reader;
}

/** Timers run before I/O, so after a busy spell the immediate lets what has arrived be read first. */
export const afterReading = (ms: number, then: () => void) => (): void =>
  void setTimeout(() => setImmediate(then), ms).unref();

/** Calls back, perhaps twice, once a child has ended and its last output has been read. */
export function onEnded(child: ChildProcess, then: () => void): void {
  child.on('close', then).on('exit', afterReading(LAST_OUTPUT_MS, then));
}
