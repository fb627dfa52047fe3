import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { Injectable } from '@nestjs/common';
import spawn from 'cross-spawn';
import { isRunning } from './child-watch.ts';
import { ProcessLedger } from './process-ledger.ts';
import { straysIn, TREE_VARIABLE } from './process-marks.ts';
import { readProcessTable, type ProcessEntry } from './process-table.ts';
import { ProcessTree, signal } from './process-tree.ts';

const STDIN_GRACE_MS = 1000;
const SIGTERM_GRACE_MS = 2000;
/** What a crash leaves behind holds up the restart. */
const LEFTOVER_GRACE_MS = 500;

export interface Command {
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Launched {
  readonly child: ChildProcessWithoutNullStreams;
  /** Closes stdin, then sends SIGTERM, then SIGKILL, until nothing is left of the child and all that it started. */
  stop(): Promise<void>;
}

function treeOf(child: ChildProcess, pid: number, mark: string): ProcessTree {
  return new ProcessTree(async (table) => {
    const root = table.byPid.get(pid);
    const strays = (await straysIn(table)).flatMap(([entry, its]) => (its === mark ? entry : []));
    // A pid is not given out again while a group has it, so the group of that number is then a stranger's too.
    const isReused = root !== undefined && !isRunning(child);
    return isReused ? strays : [...(root ? [root] : []), ...table.inGroup(pid), ...strays];
  });
}

/** Starts every process of every server, and knows what has become of them. */
@Injectable()
export class ProcessLauncher {
  private readonly trees = new Map<ProcessTree, number>();
  private launches = 0;

  constructor(private readonly ledger: ProcessLedger) {}

  /** As with `spawn`, some failures are thrown and others come as the child's `error` event. */
  launch({ command, args, cwd, env }: Command): Launched {
    const mark = `${this.ledger.run}.${++this.launches}`;
    const child = spawn(command, args, {
      cwd,
      env: { ...env, [TREE_VARIABLE]: mark },
      // Its own process group, which a Ctrl-C at the hub's terminal does not reach. On Windows it would open a console.
      detached: process.platform !== 'win32',
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
    if (child.pid === undefined) return { child, stop: () => Promise.resolve() };

    const tree = treeOf(child, child.pid, mark);
    this.trees.set(tree, child.pid);
    this.takeNote();
    // The next survey reports a table that cannot be read.
    this.survey().catch(() => undefined);
    return { child, stop: () => this.stop(child, tree) };
  }

  /** The processes of each tree, by the pid of its root. */
  async survey(): Promise<Map<number, ProcessEntry[]>> {
    const found = new Map<number, ProcessEntry[]>();
    if (this.trees.size === 0) return found;
    const table = await readProcessTable();
    for (const [tree, pid] of [...this.trees]) found.set(pid, await tree.membersIn(table));
    this.takeNote();
    return found;
  }

  private async stop(child: ChildProcessWithoutNullStreams, tree: ProcessTree): Promise<void> {
    const hasCrashed = !isRunning(child);
    try {
      // The first reading is taken while parents still live to show whose their children are.
      await tree.membersIn(await readProcessTable());
      child.stdin.end();
      if (isRunning(child)) await once(child, 'exit', { signal: AbortSignal.timeout(STDIN_GRACE_MS) }).catch(() => []);
      await tree.end(hasCrashed ? LEFTOVER_GRACE_MS : SIGTERM_GRACE_MS);
    } finally {
      // With no process table, the child and its group are all that can be found.
      if (isRunning(child) && child.pid) signal(process.platform === 'win32' ? child.pid : -child.pid, 'SIGKILL');
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
      this.trees.delete(tree);
      this.takeNote();
    }
  }

  private takeNote(): void {
    const trees = [...this.trees.keys()];
    this.ledger.note(trees.length > 0 ? trees.flatMap(({ identities }) => identities) : undefined);
  }
}
