import { execFile, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { readProcessTable, wasStartedWith, type ProcessEntry } from './process-table.ts';

/** Descendants inherit it, so it marks those that have lost their parent and left its process group. */
export const TREE_VARIABLE = 'MCP_PROCESS_TREE';

const STDIN_GRACE_MS = 1000;
const SIGNAL_GRACE_MS = 2000;
const POLL_MS = 20;

const identityOf = ({ pid, started }: ProcessEntry): string => `${pid}@${started}`;
const isRunning = (child: ChildProcess): boolean => child.exitCode === null && child.signalCode === null;

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has just ended, or is not ours to end; the next reading shows which.
  }
}

/** Processes younger than the hub whose parent is init or another ancestor of the hub, as an orphan's is. */
function possibleOrphans(table: ProcessEntry[]): ProcessEntry[] {
  const byPid = new Map(table.map((entry) => [entry.pid, entry]));
  const hub = byPid.get(process.pid);
  const adopters = new Set([1]);
  for (let entry = hub; entry && !adopters.has(entry.parent); entry = byPid.get(entry.parent)) {
    adopters.add(entry.parent);
  }
  return table.filter(({ parent, started }) => adopters.has(parent) && started >= (hub?.started ?? 0));
}

/** Returns a function that lists what is alive of a tree. It remembers members, since their parents may end first. */
function trackTree(root: number, tag: string): () => Promise<ProcessEntry[]> {
  const known = new Set<string>();
  return async () => {
    const table = await readProcessTable();
    const members = new Set(table.filter((entry) => entry.group === root || known.has(identityOf(entry))));
    for (const entry of possibleOrphans(table)) {
      if (!members.has(entry) && (await wasStartedWith(entry.pid, `${TREE_VARIABLE}=${tag}`))) members.add(entry);
    }
    // A Set's iterator also visits what is added on the way.
    for (const member of members) {
      known.add(identityOf(member));
      for (const entry of table) if (entry.parent === member.pid || entry.group === member.pid) members.add(entry);
    }
    return [...members];
  };
}

async function closeStdin(child: ChildProcess): Promise<void> {
  child.stdin?.end();
  if (!isRunning(child)) return;
  await once(child, 'exit', { signal: AbortSignal.timeout(STDIN_GRACE_MS) }).catch(() => undefined);
}

/** Signals each member once, and tells whether all ended in time. */
async function signalTree(alive: () => Promise<ProcessEntry[]>, name: NodeJS.Signals): Promise<boolean> {
  const signalled = new Set<number>();
  const deadline = performance.now() + SIGNAL_GRACE_MS;
  do {
    const members = await alive();
    if (members.length === 0) return true;
    for (const { pid } of members) {
      if (!signalled.has(pid)) signal(pid, name);
      signalled.add(pid);
    }
    await sleep(POLL_MS);
  } while (performance.now() < deadline);
  return false;
}

/** Closes stdin, then sends SIGTERM, then SIGKILL, until nothing is left of the child and its descendants. */
export async function stopProcessTree(child: ChildProcess, tag: string): Promise<void> {
  const { pid } = child;
  if (pid === undefined) return;
  if (process.platform === 'win32') {
    await closeStdin(child);
    if (!isRunning(child)) return;
    const options = { windowsHide: true, timeout: 2 * SIGNAL_GRACE_MS };
    await promisify(execFile)('taskkill', ['/pid', String(pid), '/T', '/F'], options);
    return;
  }

  const alive = trackTree(pid, tag);
  try {
    // The first reading is taken while parents still live to show whose their children are.
    await alive();
    await closeStdin(child);
    if ((await signalTree(alive, 'SIGTERM')) || (await signalTree(alive, 'SIGKILL'))) return;
  } catch (error) {
    // With no process table, the group is all that can be found.
    signal(-pid, 'SIGKILL');
    throw error;
  }
  throw new Error('some of its processes outlived SIGKILL.');
}
