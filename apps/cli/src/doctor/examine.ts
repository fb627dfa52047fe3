import type { HubStatus } from '@toolway/admin-api';
import { Environment, StartupError, type StartFlags } from '@toolway/environment';
import { startFlagsIn } from '../commands/run.ts';
import type { OutputOptions } from '../define.ts';
import { CommandError } from '../failure.ts';
import { connect, remoteUrl, type HubOptions } from '../hub/connect.ts';
import { dataDirOf } from '../hub/data-directory.ts';
import { HubClient } from '../hub/hub-client.ts';
import { localHubs, silence, type LocalHub } from '../hub/local-hubs.ts';
import { launchOf } from '../launch/running-launch.ts';
import { withProgress } from '../output/progress.ts';
import { paint, printable, printableLine, printJson, printRendered, tell } from '../output/terminal.ts';
import { counted } from '../output/words.ts';
import { configFindings, readDeclared } from './config-file.ts';
import { failure, failureIn, type Finding } from './finding.ts';
import { checkDataDirectory, checkNode, checkPort, checkRunners } from './machine.ts';
import { checkRunningHub } from './running-hub.ts';

export type DoctorOptions = StartFlags & HubOptions & OutputOptions & { launch: boolean };

const MARKS = { ok: ['green', 'ok  '], warning: ['yellow', 'warn'], failure: ['red', 'FAIL'] } as const;
const MARGIN = `\n${' '.repeat(6)}`;

/** A running hub's own, since its PATH and its config file may not be this shell's. */
async function environmentFor(options: DoctorOptions, hub: LocalHub | undefined): Promise<Environment> {
  // A start waits for a database that is still coming up. Here the answer is wanted now.
  const here = new Environment(startFlagsIn(options), { TOOLWAY_DATABASE_WAIT: '0', ...process.env });
  const launch = hub?.process && (await launchOf(hub));
  if (!launch) return here;
  const config = options.config === undefined ? launch.flags.config : here.configPath;
  return new Environment({ ...launch.flags, config }, launch.variables, launch.cwd);
}

async function checkHere(options: DoctorOptions): Promise<Finding[]> {
  const [hub] = await localHubs(dataDirOf(options.dataDir));
  let environment: Environment;
  try {
    environment = await environmentFor(options, hub);
  } catch (error) {
    if (!(error instanceof StartupError)) throw error;
    return [checkNode(), failure('Environment', error.message, 'Correct it, and run this again for the other checks.')];
  }
  const declared = await readDeclared(environment);
  const machine = [checkNode(), ...checkRunners(environment), checkDataDirectory(environment), ...declared.findings];
  if (hub?.process) return [...machine, ...(await checkRunningHub(new HubClient(hub.record, hub.process.url)))];
  if (hub) return [...machine, failureIn('Hub', silence(hub).message, 'Restart it.')];
  const { checkBeforeStart } = await import('./before-start.ts');
  return [
    ...machine,
    await checkPort(declared.address),
    ...(await checkBeforeStart(environment, declared, options.launch)),
  ];
}

async function checkElsewhere(options: DoctorOptions): Promise<Finding[]> {
  const hub = await connect(options);
  const { configFile } = await hub.get<HubStatus>('status');
  return [...(configFile ? configFindings(configFile) : []), ...(await checkRunningHub(hub))];
}

function printFinding(finding: Finding): void {
  const [style, mark] = MARKS[finding.outcome];
  const lines = [finding.detail, ...(finding.outcome === 'ok' ? [] : [`Remedy: ${finding.remedy}`])].join('\n');
  const check = paint('bold', `${printableLine(finding.check)}:`);
  printRendered(`${paint(style, mark)}  ${check} ${printable(lines).replaceAll('\n', MARGIN)}`);
}

export async function examine(options: DoctorOptions): Promise<void> {
  const checking = remoteUrl(options) === undefined ? checkHere(options) : checkElsewhere(options);
  const findings = await withProgress('Checking', checking);
  const failures = findings.filter(({ outcome }) => outcome === 'failure').length;
  if (options.json) printJson({ ok: failures === 0, checks: findings });
  else findings.forEach(printFinding);
  if (failures > 0) throw new CommandError(`${counted(failures, 'check')} failed.`);
  if (!options.json) tell('No check failed.');
}
