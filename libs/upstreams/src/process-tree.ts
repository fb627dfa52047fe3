import { setTimeout as sleep } from 'node:timers/promises';
import treeKill from 'tree-kill';
import { identityOf, readProcessTable, type ProcessEntry, type ProcessTable } from './process-table.ts';

const KILL_GRACE_MS = 2000;
const POLL_MS = 20;

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    if (process.platform === 'win32') treeKill(pid, name, () => undefined);
    else process.kill(pid, name);
  } catch {
    // It has just ended, or is not ours to end; the next reading shows which.
  }
}

/** Processes that belong together. It remembers its members, since their parents may end first. */
export class ProcessTree {
  constructor(
    /** The members that can be told without the help of others. */
    private readonly seedsIn: (table: ProcessTable) => Promise<readonly ProcessEntry[]>,
    /** As of the last reading. */
    public identities: readonly string[] = [],
  ) {}

  async membersIn(table: ProcessTable): Promise<ProcessEntry[]> {
    const members = new Set([...(await this.seedsIn(table)), ...this.identities.flatMap((id) => table.find(id) ?? [])]);
    // A hub may be started by what it is about to end, such as a server that runs commands.
    const hub = table.byPid.get(process.pid);
    const groups = new Set([hub?.group]);
    // A Set's iterator also visits what is added on the way.
    for (const member of members) {
      if (member === hub) {
        members.delete(member);
        continue;
      }
      for (const child of table.childrenOf(member)) members.add(child);
      if (!groups.has(member.group)) for (const fellow of table.inGroup(member.group)) members.add(fellow);
      groups.add(member.group);
    }
    this.identities = [...members].map(identityOf);
    return [...members];
  }

  /** Sends SIGTERM, then SIGKILL, until nothing is left. Throws if something is. */
  async end(graceMs: number): Promise<void> {
    if ((await this.signalAll('SIGTERM', graceMs)) || (await this.signalAll('SIGKILL', KILL_GRACE_MS))) return;
    throw new Error('some of its processes outlived SIGKILL.');
  }

  /** Signals each member once, and tells whether all ended in time. */
  private async signalAll(name: NodeJS.Signals, graceMs: number): Promise<boolean> {
    const signalled = new Set<number>();
    const deadline = performance.now() + graceMs;
    for (;;) {
      const members = await this.membersIn(await readProcessTable());
      if (members.length === 0) return true;
      if (signalled.size > 0 && performance.now() > deadline) return false;
      for (const { pid } of members) {
        if (!signalled.has(pid)) signal(pid, name);
        signalled.add(pid);
      }
      await sleep(POLL_MS);
    }
  }
}
