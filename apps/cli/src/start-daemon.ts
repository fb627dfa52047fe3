import { fork } from 'node:child_process';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { prepareDataDirectory, StartupError, type Environment, type StartFlags } from '@toolway/environment';

export interface DaemonOrder {
  flags: StartFlags;
  hasTerminal: boolean;
}

/** These pass over IPC, since the daemon's own output is its log, which must hold no credential. */
export type DaemonMessage = { kind: 'print' | 'failed'; text: string } | { kind: 'started' };

/** Starts a hub in a process of its own, and relays what its start-up says. */
export async function startDaemon(environment: Environment, order: DaemonOrder): Promise<void> {
  prepareDataDirectory(environment);
  const logPath = join(environment.dataDir, 'toolway.log');
  const log = await open(logPath, 'a', 0o600);
  const child = fork(new URL('daemon.js', import.meta.url), [JSON.stringify(order)], {
    detached: true,
    stdio: ['ignore', log.fd, log.fd, 'ipc'],
  });

  try {
    await new Promise<void>((resolve, reject) => {
      child.on('message', (message: DaemonMessage) => {
        if (message.kind === 'started') resolve();
        else if (message.kind === 'failed') reject(new StartupError(message.text));
        else console.log(message.text);
      });
      child.on('error', reject);
      child.on('disconnect', () => reject(new StartupError(`The hub ended while it started. See ${logPath}.`)));
    });
  } finally {
    if (child.connected) child.disconnect();
    child.unref();
    await log.close();
  }
  console.log(`\nThe hub runs in the background as process ${child.pid}. Its log is ${logPath}.`);
}
