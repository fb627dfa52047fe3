import { isatty } from 'node:tty';
import { Environment, probePort, StartupError } from '@toolway/environment';
import type { HubProcess, Launch } from '@toolway/local-socket';
import { localHubs } from '../hub/local-hubs.ts';
import { print } from '../output/terminal.ts';
import { startDaemon } from './start-daemon.ts';

/** Throws for a flag or variable that is not valid. */
export const environmentOf = ({ flags, variables, cwd }: Launch): Environment => new Environment(flags, variables, cwd);

export const portOf = (url: string): number => Number(new URL(url).port || 80);

/** Only replicas on a database server can share a data directory, and each needs its own port. */
async function isInTheWay({ database, url }: HubProcess, environment: Environment): Promise<boolean> {
  if (database === 'embedded' && !environment.databaseUrl) return true;
  return portOf(url) === environment.port && (await probePort(environment)) !== undefined;
}

const runsAlready = ({ url }: HubProcess): string =>
  `A hub of this data directory runs at ${url} already; see \`toolway status\` and \`toolway restart\`.`;

export async function start(launch: Launch, isDaemon: boolean): Promise<void> {
  const environment = environmentOf(launch);
  const order = { flags: launch.flags, hasTerminal: isatty(1) };
  const others = (await localHubs(environment.dataDir).catch(() => [])).flatMap((hub) => hub.process ?? []);
  // The hub would find the same, after the seconds that it takes to load.
  for (const other of others) {
    if (await isInTheWay(other, environment))
      throw new StartupError(`${runsAlready(other)} A separate hub needs its own --data-dir and --port.`);
  }
  try {
    if (isDaemon) await startDaemon(environment, order);
    else await (await import('../../../hub/src/index.ts')).runHub(environment, { ...order, print });
  } catch (error) {
    // As for a port that only the config file names.
    throw error instanceof StartupError && others[0]
      ? new StartupError(`${error.message} ${runsAlready(others[0])}`)
      : error;
  }
}
