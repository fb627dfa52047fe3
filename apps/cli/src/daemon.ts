// The process that `toolway start --daemon` leaves running.
import { Environment } from '@toolway/environment';
import { runHub } from '../../hub/src/index.ts';
import { failureText } from './failure.ts';
import type { DaemonMessage, DaemonOrder } from './start-daemon.ts';

const { flags, hasTerminal } = JSON.parse(process.argv[2] ?? '') as DaemonOrder;

// The starting command may have been interrupted, and the hub runs on without it.
const tell = (message: DaemonMessage): void => void process.send?.(message, () => undefined);

try {
  await runHub(new Environment(flags, process.env), {
    hasTerminal,
    print: (text) => tell({ kind: 'print', text }),
    dismiss: () => tell({ kind: 'started' }),
  });
} catch (error) {
  console.error(failureText(error));
  tell({ kind: 'failed', text: failureText(error) });
  process.exitCode = 1;
}
