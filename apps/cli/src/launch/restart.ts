import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Environment, probePort, type StartFlags } from '@toolway/environment';
import type { HubProcess, Launch } from '@toolway/local-socket';
import { CommandError } from '../failure.ts';
import { silence, type LocalHub } from '../hub/local-hubs.ts';
import { tell } from '../output/terminal.ts';
import { launchOf } from './running-launch.ts';
import { environmentOf, start, portOf } from './start.ts';
import { stop, type StopOptions } from './stop.ts';

const refusal = (cause: string): CommandError => new CommandError(`${cause} The hub was left running.`);

/** What is given now, over what the hub was started with. Another shell may lack the variable that names its database. */
function renewed(earlier: Launch, given: StartFlags): Launch {
  const { dataDir, configPath } = new Environment(given, process.env);
  const { port = earlier.flags.port, host = earlier.flags.host } = given;
  const config = given.config === undefined ? earlier.flags.config : configPath;
  return {
    cwd: earlier.cwd,
    flags: { port, host, config, dataDir },
    variables: { ...earlier.variables, ...process.env, PWD: resolve(earlier.cwd) },
  };
}

/** What can be told beforehand must not cost a running hub. */
async function check(launch: Launch, earlier: Launch, running: HubProcess): Promise<void> {
  const [before, after] = [environmentOf(earlier), environmentOf(launch)];
  if (!existsSync(launch.cwd)) throw refusal(`Its working directory ${launch.cwd} is gone. Use stop, then start.`);
  if (after.configPath !== undefined && !existsSync(after.configPath))
    throw refusal(`There is no file ${after.configPath}.`);
  // The shell may have them for another project.
  if (!isDeepStrictEqual([before.databaseUrl, before.secretKey], [after.databaseUrl, after.secretKey])) {
    throw refusal(
      'This shell names another database or secret key than the hub has. If that is meant, use stop, then start.',
    );
  }
  const isMoving = after.port !== before.port && after.port !== portOf(running.url);
  const fault = await probePort({ host: after.host, port: isMoving ? after.port : 0 });
  if (fault) throw refusal(fault.join(' '));
}

export async function restart(
  hub: LocalHub,
  given: StartFlags,
  isDaemon: boolean,
  options: StopOptions,
): Promise<void> {
  if (!hub.process) throw silence(hub);
  const earlier = await launchOf(hub);
  if (!earlier) throw refusal('This hub runs inside another program, which must restart it.');
  const launch = renewed(earlier, given);
  await check(launch, earlier, hub.process);

  await stop(hub, options);
  if (isDaemon && !hub.process.logFile) tell('The hub ran in the foreground, and now goes to the background.');
  if (!isDaemon) {
    process.chdir(launch.cwd);
    Object.assign(process.env, launch.variables);
  }
  await start(launch, isDaemon);
}
