import type { StartFlags } from '@toolway/environment';
import { Option, type Command } from 'commander';
import { act, dataDirOption, define, pidOption, type Family } from '../define.ts';
import { usageError } from '../failure.ts';
import { remoteUrl, type HubOptions } from '../hub/connect.ts';
import { dataDirOf } from '../hub/data-directory.ts';
import { localHub, type LocalHub } from '../hub/local-hubs.ts';
import { span, wholeNumber } from '../input/values.ts';
import type { StopOptions } from '../launch/stop.ts';
import { tell } from '../output/terminal.ts';

/** A hub that does not answer is stopped all the same, so there is little to wait for. */
const STOP_GREETING_MS = 500;

type StartOptions = StartFlags & HubOptions & { daemon?: true; foreground?: true; stdio?: true };
type RunningOptions = HubOptions & StopOptions & { pid?: number };

export const startFlagsIn = ({ config, port, host, dataDir }: StartFlags): StartFlags => ({
  config,
  port,
  host,
  dataDir,
});

/** `-h` is the host, as in MCP-Hub-Lite. */
export const addStartFlags = (command: Command): Command =>
  command
    .helpOption('--help', 'show this help')
    .option('--config <file>', 'the config file')
    .option('-p, --port <number>', 'the port to listen on', (text) => String(wholeNumber(0, 65_535)(text)))
    .option('-h, --host <address>', 'the address to listen on');

const addStopOptions = (command: Command): Command =>
  command
    .addOption(dataDirOption())
    .addOption(pidOption())
    .option('--timeout <seconds>', 'how long to wait for it to stop (default: 60, or 3 with --force)', span)
    .option('--force', 'kill it if it has not stopped by then');

function runningHub(options: RunningOptions, patienceMs?: number): Promise<LocalHub> {
  if (remoteUrl(options) !== undefined) {
    throw usageError("This works only on the hub's machine. Leave out --url and TOOLWAY_URL, or give --data-dir.");
  }
  return localHub(dataDirOf(options.dataDir), { pid: options.pid, alone: true, patienceMs });
}

async function start(options: StartOptions): Promise<void> {
  if (options.url !== undefined) throw usageError('A hub is started on this machine. Leave out --url.');
  const launch = { cwd: process.cwd(), flags: startFlagsIn(options), variables: process.env };
  if (options.stdio) await (await import('../launch/start-stdio.ts')).startStdio(launch);
  else await (await import('../launch/start.ts')).start(launch, options.daemon === true);
}

async function stop(options: RunningOptions): Promise<void> {
  const hub = await runningHub(options, STOP_GREETING_MS);
  await (await import('../launch/stop.ts')).stop(hub, options);
  tell(`The hub (process ${hub.record.pid}) has stopped.`);
}

async function restart(options: StartOptions & RunningOptions): Promise<void> {
  const hub = await runningHub(options);
  await (await import('../launch/restart.ts')).restart(hub, startFlagsIn(options), !options.foreground, options);
}

export const run: Family = (program) => {
  addStartFlags(define(program, 'start', 'run the hub', ['start', 'start --daemon --config mcp_settings.json -p 8080']))
    .addOption(dataDirOption())
    .option('--daemon', 'run in the background')
    .addOption(new Option('-f, --foreground', 'run in the foreground, as is the default').conflicts('daemon'))
    .addOption(new Option('--stdio', 'serve /mcp on stdin and stdout too, until the input ends').conflicts('daemon'))
    .action(act(start));

  addStopOptions(define(program, 'stop', 'stop the hub', ['stop', 'stop --force'])).action(act(stop));

  const examples = ['restart', 'restart --port 8080'];
  addStopOptions(addStartFlags(define(program, 'restart', 'stop the hub, and start it as it was started', examples)))
    .option('-f, --foreground', 'run in the foreground instead of the background')
    .action(act(restart));
};
