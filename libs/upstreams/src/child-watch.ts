import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import { LineReader } from '@toolway/protocol';

const MAX_LOG_LINE_BYTES = 16_384;
/** How long a dead child's last output is waited for; a grandchild may hold the pipes open for ever. */
const LAST_OUTPUT_MS = 50;
/** Pipes and sockets close just before a process ends, and its exit code is the better cause. */
export const EXIT_CODE_MS = 500;

export function readLog(pipe: Readable, onLine: (line: string) => void): LineReader {
  const reader = new LineReader(MAX_LOG_LINE_BYTES, {
    onLine,
    // The last word may be the start of a secret, which no mask would know.
    onOverflow: (head) => onLine(`${head.replace(/\S*$/, '')}… (a long line was left out)`),
  });
  pipe.on('data', (chunk: Buffer) => reader.push(chunk));
  return reader;
}

/** Timers run before I/O, so after a busy spell the immediate lets what has arrived be read first. */
export const afterReading = (ms: number, then: () => void) => (): void =>
  void setTimeout(() => setImmediate(then), ms).unref();

/** Calls back, perhaps twice, once a child has ended and its last output has been read. */
export function onEnded(child: ChildProcess, then: () => void): void {
  child.on('close', then).on('exit', afterReading(LAST_OUTPUT_MS, then));
}
