import { CONTROL, readRecords, withdraw, type HubProcess, type HubRecord } from '@toolway/local-socket';
import { CommandError, EXIT, usageError } from '../failure.ts';
import { isBusy, isRefusal, readText, send } from './send.ts';

const ANSWER_MS = 10_000;

/** A process that holds a socket of the data directory. */
export interface LocalHub {
  readonly record: HubRecord;
  /** Nothing if it does not answer. */
  readonly process: HubProcess | undefined;
}

function recordsIn(dataDir: string): HubRecord[] {
  try {
    return readRecords(dataDir);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== 'EACCES' && code !== 'EPERM') return [];
    const remedy = "Run this as the hub's user, or give --url and a token.";
    throw new CommandError(`This user may not open the data directory ${dataDir}. ${remedy}`, EXIT.refused);
  }
}

async function greet(record: HubRecord, patienceMs: number): Promise<LocalHub[]> {
  const signal = AbortSignal.timeout(patienceMs);
  try {
    const text = await readText(await send(record, { path: CONTROL.process, signal }));
    return [{ record, process: JSON.parse(text) as HubProcess }];
  } catch (error) {
    if (isRefusal(error) && record.isHere) withdraw(record);
    return signal.aborted || isBusy(error) ? [{ record, process: undefined }] : [];
  }
}

/** Those that run, oldest first. It clears away what killed ones have left. */
export async function localHubs(dataDir: string, patienceMs = ANSWER_MS): Promise<LocalHub[]> {
  return (await Promise.all(recordsIn(dataDir).map((record) => greet(record, patienceMs)))).flat();
}

export interface Choice {
  pid?: number | undefined;
  /** The command must not guess among the replicas that share a data directory. */
  alone?: boolean;
  patienceMs?: number | undefined;
}

export async function localHub(dataDir: string, { pid, alone, patienceMs }: Choice = {}): Promise<LocalHub> {
  const hubs = (await localHubs(dataDir, patienceMs)).filter(({ record }) => (pid ?? record.pid) === record.pid);
  const hub = hubs.find((one) => one.process) ?? hubs[0];
  if (!hub) {
    const remedy = 'Start one with `toolway start --daemon`, or name another with --data-dir or --url.';
    const message =
      pid === undefined
        ? `No hub is running on the data directory ${dataDir}. ${remedy}`
        : `Process ${pid} is no hub of the data directory ${dataDir}.`;
    throw new CommandError(message, EXIT.noHub);
  }
  if (alone && hubs.length > 1) {
    const pids = hubs.map(({ record }) => record.pid).join(', ');
    throw usageError(`Several hubs run on ${dataDir}. Choose one with --pid: ${pids}.`);
  }
  return hub;
}

export const silence = ({ record }: LocalHub): CommandError =>
  new CommandError(`The hub (process ${record.pid}) does not answer. \`toolway stop --force\` ends it.`);
