import { fork } from 'node:child_process';
import { on } from 'node:events';
import { open } from 'node:fs/promises';
import { prepareDataDirectory, StartupError, type Environment, type StartFlags } from '@toolway/environment';
import { withProgress } from '../output/progress.ts';
import { print } from '../output/terminal.ts';
import { logFileIn } from './log-file.ts';

export interface DaemonOrder {
  flags: StartFlags;
  hasTerminal: boolean;
}

/** These pass over IPC, since the daemon's own output is its log, which must hold no credential. */
export type DaemonMessage = { kind: 'print' | 'failed'; text: string } | { kind: 'started' };

/** Starts a hub in a process of its own, and relays what its start-up says. */
export async function startDaemon(environment: Environment, order: DaemonOrder): Promise<void> {
  prepareDataDirectory(environment);
  const logPath = logFileIn(environment.dataDir);
  const log = await open(logPath, 'a', 0o600);
  const child = fork(new URL('daemon.js', import.meta.url), [JSON.stringify(order)], {
    cwd: environment.cwd,
    env: environment.variables,
    detached: true,
    stdio: ['ignore', log.fd, log.fd, 'ipc'],
  });

  try {
    const messages = on(child, 'message', { close: ['disconnect'] }) as AsyncIterator<[DaemonMessage], undefined>;
    for (let next = withProgress('Starting the hub', messages.next()); ; next = messages.next()) {
      const [message] = (await next).value ?? [];
      if (!message) throw new StartupError(`The hub ended while it started. See ${logPath}.`);
      if (message.kind === 'started') break;
      if (message.kind === 'failed') throw new StartupError(message.text);
      print(message.text);
    }
  } finally {
    if (child.connected) child.disconnect();
    child.unref();
    await log.close();
  }
  print(`\nThe hub runs in the background as process ${child.pid}. Its log is ${logPath}.`);
}
