import { pino, type DestinationStream, type Logger as PinoLogger, type LogFn } from 'pino';
import pretty from 'pino-pretty';
import type { Environment } from './environment.ts';
import { LogTail } from './log-tail.ts';

/** The hub's own log, and its injection token. Log names and outcomes, never values: those may be secrets. */
export abstract class Logger {
  abstract level: string;
  abstract debug: LogFn;
  abstract info: LogFn;
  abstract warn: LogFn;
  abstract error: LogFn;
  abstract isLevelEnabled: PinoLogger['isLevelEnabled'];
  abstract readonly tail: LogTail;
}

/** Writes to stderr by default: text for a terminal, JSON lines for anything else. */
export function createLogger(environment: Environment, destination?: DestinationStream): Logger {
  const format = environment.logFormat ?? (process.stderr.isTTY ? 'text' : 'json');
  const tail = new LogTail();
  const logger = pino(
    {
      level: environment.logLevel ?? 'info',
      base: { replica: environment.replica },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      hooks: { streamWrite: (line) => (tail.add(line), line) },
    },
    destination ??
      (format === 'text'
        ? pretty({ destination: process.stderr, singleLine: true, ignore: 'replica' })
        : process.stderr),
  );
  return Object.assign(logger, { tail });
}
