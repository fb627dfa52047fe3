import { isatty } from 'node:tty';
import { Environment, probePort } from '@toolway/environment';
import type { Launch } from '@toolway/local-socket';
import { CommandError } from '../failure.ts';
import { localHubs } from '../hub/local-hubs.ts';
import { print } from '../output/terminal.ts';
import { startDaemon } from './start-daemon.ts';

/** Throws for a flag or variable that is not valid. */
export const environmentOf = ({ flags, variables, cwd }: Launch): Environment => new Environment(flags, variables, cwd);

/** A start would find the same, after the seconds that it takes to load. Only replicas can share a data directory. */
async function refuseSecond(environment: Environment): Promise<void> {
  const { dataDir, databaseUrl, port } = environment;
  for (const { process: running } of await localHubs(dataDir).catch(() => [])) {
    if (!running) continue;
    const hasDatabase = running.database === 'embedded' && !databaseUrl;
    const hasPort = Number(new URL(running.url).port || 80) === port && (await probePort(environment)) !== undefined;
    if (!hasDatabase && !hasPort) continue;
    const another = `${running.database === 'embedded' ? '--data-dir and ' : ''}--port`;
    throw new CommandError(
      `A hub of the data directory ${dataDir} runs at ${running.url} already. See \`toolway status\` and \`toolway restart\`, or give a second one its own ${another}.`,
    );
  }
}

export async function start(launch: Launch, isDaemon: boolean): Promise<void> {
  const environment = environmentOf(launch);
  const order = { flags: launch.flags, hasTerminal: isatty(1) };
  await refuseSecond(environment);
  if (isDaemon) await startDaemon(environment, order);
  else await (await import('../../../hub/src/index.ts')).runHub(environment, { ...order, print });
}
