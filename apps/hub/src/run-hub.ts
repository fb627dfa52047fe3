import { once } from 'node:events';
import { createLogger, type Environment, type StartFlags } from '@toolway/environment';
import { LocalSocket } from './local-socket.ts';
import { serverReport } from './server-report.ts';
import { startHub } from './start-hub.ts';
import { startReport } from './start-report.ts';
import { keepCallsYoung } from './tune-heap.ts';

/** `npm start` passes on the Ctrl-C that the terminal has sent already, and that is no second one. */
const ECHO_MS = 1000;

/** The person who started the hub. */
export interface Operator {
  /** As they were typed, for a restart. */
  readonly flags: StartFlags;
  /** Where a daemon's output goes. */
  readonly logFile?: string;
  readonly hasTerminal: boolean;
  print(text: string): void;
  /** Start-up has nothing more to say. */
  dismiss?(): void;
  /** Uses the hub from when it listens, and the hub stops when this resolves. */
  attend?(): Promise<void>;
}

/** Runs a hub in this process, until a signal or the `toolway` command stops it. */
export async function runHub(environment: Environment, operator: Operator): Promise<void> {
  keepCallsYoung();
  const logger = createLogger(environment);
  const stop = stopOnSignal();
  const stopping = stop.signal;
  process.on('unhandledRejection', (error) => logger.error({ err: error }, 'A background task failed'));

  const hub = await startHub({ environment, logger, hasTerminal: operator.hasTerminal });
  const { flags, logFile } = operator;
  hub.app.get(LocalSocket).runner = { flags, logFile, stop: () => stop.abort('toolway stop') };
  void operator.attend?.().finally(() => stop.abort('end of input'));
  operator.print(startReport(hub));
  for await (const line of serverReport(hub, stopping)) operator.print(line);
  operator.dismiss?.();

  if (!stopping.aborted) await once(stopping, 'abort');
  logger.info({ signal: stopping.reason as string }, 'Hub stopping');
  await hub.stop();
  logger.info('Hub stopped');
}

/** Aborts on the first signal. A second Ctrl-C ends the process at once. */
function stopOnSignal(): AbortController {
  const controller = new AbortController();
  let firstAt = Infinity;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      if (name === 'SIGINT' && performance.now() - firstAt > ECHO_MS) process.exit(130);
      firstAt = Math.min(firstAt, performance.now());
      controller.abort(name);
    });
  }
  return controller;
}
