import { isatty } from 'node:tty';
import { Environment, StartupError } from '@toolway/environment';
import type { Launch } from '@toolway/local-socket';
import { localHubs } from '../hub/local-hubs.ts';
import { print } from '../output/terminal.ts';
import { startDaemon } from './start-daemon.ts';

/** Throws for a flag or variable that is not valid. */
export const environmentOf = ({ flags, variables, cwd }: Launch): Environment => new Environment(flags, variables, cwd);

export async function start(launch: Launch, isDaemon: boolean): Promise<void> {
  const environment = environmentOf(launch);
  const order = { flags: launch.flags, hasTerminal: isatty(1) };
  const [running] = await localHubs(environment.dataDir).catch(() => []);
  try {
    if (isDaemon) await startDaemon(environment, order);
    else await (await import('../../../hub/src/index.ts')).runHub(environment, { ...order, print });
  } catch (error) {
    if (!(error instanceof StartupError && running?.process)) throw error;
    const hint = `A hub of this data directory runs at ${running.process.url} already; see \`toolway status\` and \`toolway restart\`.`;
    throw new StartupError(`${error.message} ${hint}`);
  }
}
