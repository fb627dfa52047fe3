import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { mapInSlices } from '@toolway/environment';

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** Windows has no process groups. */
  group: number | undefined;
  /** In the system's own unit. With the pid, it tells a process from a later one that reuses the number. */
  started: number;
  /** Its own and, on Linux, that of the children that it has waited for. */
  cpuMs: number;
  residentBytes: number;
}

const GATHER_MS = 10;
/** systeminformation repeats its last result for 500 ms. */
const WINDOWS_CACHE_MS = 520;
/** USER_HZ is 100 on every architecture that Node runs on. */
const TICK_MS = 10;

export const identityOf = ({ pid, started }: ProcessEntry): string => `${pid}@${started}`;

/** The fields of proc_pid_stat(5), by their numbers there. Nothing for a process that has ended. */
function statOf(pid: string): ((field: number) => number) | undefined {
  let text;
  try {
    text = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch {
    return undefined;
  }
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ', 22);
  return fields[0] === 'Z' ? undefined : (field) => Number(fields[field - 3]);
}

/** Slim container images have no `ps`. */
async function readProc(): Promise<ProcessEntry[]> {
  // Node does not tell the size of a page, but it tells its own memory in bytes.
  const pageBytes = 2 ** Math.round(Math.log2(process.memoryUsage.rss() / (statOf('self')?.(24) ?? NaN)));
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const entries = await mapInSlices(pids, (pid) => {
    const stat = statOf(pid);
    if (!stat) return [];
    const cpuMs = (stat(14) + stat(15) + stat(16) + stat(17)) * TICK_MS;
    const residentBytes = stat(24) * pageBytes;
    return { pid: Number(pid), parent: stat(4), group: stat(5), started: stat(22), cpuMs, residentBytes };
  });
  return entries.flat();
}

/** `ps` writes a time as `[[days-]hours:]minutes:seconds`. */
function millisecondsIn(time: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = time.split(/[-:]/).map(Number).reverse();
  return (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000;
}

export async function readPs(): Promise<ProcessEntry[]> {
  const columns = ['pid', 'ppid', 'pgid', 'rss', 'time', 'stat', 'lstart'].flatMap((column) => ['-o', `${column}=`]);
  const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, timeout: 5000, maxBuffer: 16 * 2 ** 20 };
  const { stdout } = await promisify(execFile)('/bin/ps', ['-A', ...columns], options);
  return stdout.split('\n').flatMap((line) => {
    const [pid, parent, group, kilobytes, time = '', state, ...date] = line.trim().split(/\s+/);
    if (state === undefined || state.startsWith('Z')) return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      started: Date.parse(`${date.join(' ')} UTC`),
      cpuMs: millisecondsIn(time),
      residentBytes: Number(kilobytes) * 1024,
    };
  });
}

let windowsReadAt = -Infinity;

export async function readWindows(): Promise<ProcessEntry[]> {
  const { processes } = await import('systeminformation/windows');
  await sleep(Math.max(windowsReadAt + WINDOWS_CACHE_MS - performance.now(), 0));
  const { list } = await processes();
  windowsReadAt = performance.now();
  // The library tells a failure by an empty list.
  if (list.length === 0) throw new Error('PowerShell gave no list of processes.');
  return list.flatMap(({ pid, parentPid, started: date, cpuTime, memRss }) => {
    // Some locales put full stops in a time. With no time, a process cannot be told from a later one.
    const started = date ? Date.parse(date.replaceAll('.', ':')) : NaN;
    if (Number.isNaN(started)) return [];
    const cpuMs = (cpuTime ?? 0) * 1000;
    return { pid, parent: parentPid, group: undefined, started, cpuMs, residentBytes: memRss * 1024 };
  });
}

/** The live processes at one moment. */
export class ProcessTable {
  readonly byPid = new Map<number, ProcessEntry>();
  private readonly byParent = new Map<number | undefined, ProcessEntry[]>();
  private readonly byGroup = new Map<number | undefined, ProcessEntry[]>();

  constructor(entries: readonly ProcessEntry[]) {
    const file = (index: typeof this.byParent, key: number | undefined, entry: ProcessEntry): void => {
      if (key !== undefined && !index.get(key)?.push(entry)) index.set(key, [entry]);
    };
    for (const entry of entries) {
      this.byPid.set(entry.pid, entry);
      file(this.byParent, entry.parent, entry);
      file(this.byGroup, entry.group, entry);
    }
  }

  /** The process of this identity, unless it has ended. */
  find(identity: string): ProcessEntry | undefined {
    const entry = this.byPid.get(parseInt(identity));
    return entry && identityOf(entry) === identity ? entry : undefined;
  }

  /** Windows goes on naming a parent that has ended, and whose pid a younger process may have. */
  childrenOf({ pid, started }: ProcessEntry): ProcessEntry[] {
    return (this.byParent.get(pid) ?? []).filter((child) => child.started >= started);
  }

  inGroup(group: number | undefined): readonly ProcessEntry[] {
    return this.byGroup.get(group) ?? [];
  }
}

let next: Promise<ProcessTable> | undefined;
let latest: Promise<unknown> | undefined;

/** As of after the call. Servers that start or stop together share one reading, and no reading overtakes another. */
export function readProcessTable(): Promise<ProcessTable> {
  if (next) return next;
  next = Promise.all([sleep(GATHER_MS), latest]).then(async () => {
    next = undefined;
    const read = process.platform === 'linux' ? readProc : process.platform === 'win32' ? readWindows : readPs;
    return new ProcessTable(await read());
  });
  latest = next.then(
    () => undefined,
    () => undefined,
  );
  return next;
}
