import { isatty } from 'node:tty';
import { Environment, type StartFlags } from '@toolway/environment';
import { startDaemon } from './start-daemon.ts';

export async function start({ daemon, ...flags }: StartFlags & { daemon?: true }): Promise<void> {
  const environment = new Environment(flags, process.env);
  const hasTerminal = isatty(1);
  if (daemon) return startDaemon(environment, { flags, hasTerminal });
  // Loaded late, so that the other commands do not pay for it.
  const { runHub } = await import('../../hub/src/index.ts');
  await runHub(environment, { hasTerminal, print: console.log });
}
