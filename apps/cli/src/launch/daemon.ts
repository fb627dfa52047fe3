// The process that `toolway start --daemon` leaves running.
import { Environment } from '@toolway/environment';
import { runHub } from '../../../hub/src/index.ts';
import { failureText } from '../failure.ts';
import { logFileIn, rotateIfFull } from './log-file.ts';
import type { DaemonMessage, DaemonOrder } from './start-daemon.ts';

const ROTATION_CHECK_MS = 1000;

const { flags, hasTerminal } = JSON.parse(process.argv[2] ?? '') as DaemonOrder;

// The starting command may have been interrupted, and the hub runs on without it.
const tell = (message: DaemonMessage): void => void process.send?.(message, () => undefined);

// They are the log file, and a disk that takes no more lines is no reason for the hub to stop.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

function keepRotated(logFile: string): void {
  setInterval(() => {
    try {
      rotateIfFull(logFile);
    } catch {
      // The next check tries again, and a complaint would only lengthen the log.
    }
  }, ROTATION_CHECK_MS).unref();
}

try {
  const environment = new Environment(flags, process.env);
  const logFile = logFileIn(environment.dataDir);
  keepRotated(logFile);
  await runHub(environment, {
    flags,
    logFile,
    hasTerminal,
    print: (text) => tell({ kind: 'print', text }),
    dismiss: () => tell({ kind: 'started' }),
  });
} catch (error) {
  const text = await failureText(error);
  console.error(text);
  tell({ kind: 'failed', text });
  process.exitCode = 1;
}
