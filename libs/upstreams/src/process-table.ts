import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** In the system's own unit. With the pid, it tells a process from a later one that reuses the number. */
  started: number;
}

const GATHER_MS = 10;

/** Slim container images have no `ps`. The fields are those of proc_pid_stat(5), after the name. */
function readProc(): ProcessEntry[] {
  return readdirSync('/proc').flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    let stat;
    try {
      stat = readFileSync(`/proc/${name}/stat`, 'latin1');
    } catch {
      return [];
    }
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z') return [];
    return { pid: Number(name), parent: Number(fields[1]), group: Number(fields[2]), started: Number(fields[19]) };
  });
}

async function readPs(): Promise<ProcessEntry[]> {
  const columns = ['pid', 'ppid', 'pgid', 'stat', 'lstart'].flatMap((column) => ['-o', `${column}=`]);
  const options = { env: { LC_ALL: 'C' }, timeout: 2000, maxBuffer: 16 * 2 ** 20 };
  const { stdout } = await promisify(execFile)('/bin/ps', ['-A', ...columns], options);
  return stdout.split('\n').flatMap((line) => {
    const [pid, parent, group, state, ...date] = line.trim().split(/\s+/);
    if (state === undefined || state.startsWith('Z')) return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), started: Date.parse(date.join(' ')) };
  });
}

let next: Promise<ProcessEntry[]> | undefined;

/** The live processes of a POSIX system, as of after the call. Servers that stop together share one reading. */
export function readProcessTable(): Promise<ProcessEntry[]> {
  return (next ??= sleep(GATHER_MS).then(() => {
    next = undefined;
    return process.platform === 'linux' ? readProc() : readPs();
  }));
}

/** Whether a process was started with this `NAME=value`. Only Linux tells. */
export async function wasStartedWith(pid: number, assignment: string): Promise<boolean> {
  if (process.platform !== 'linux') return false;
  return readFile(`/proc/${pid}/environ`).then(
    (variables) => variables.includes(assignment),
    () => false,
  );
}
