import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import spawn from 'cross-spawn';
import { stopProcessTree, TREE_VARIABLE } from './process-tree.ts';

export interface Command {
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Launched {
  readonly child: ChildProcessWithoutNullStreams;
  /** Ends the child and all that it started. */
  stop(): Promise<void>;
}

@Injectable()
export class ProcessLauncher {
  /** As with `spawn`, some failures are thrown and others come as the child's `error` event. */
  launch({ command, args, cwd, env }: Command): Launched {
    const tag = randomUUID();
    const child = spawn(command, args, {
      cwd,
      env: { ...env, [TREE_VARIABLE]: tag },
      // Its own process group, which a Ctrl-C at the hub's terminal does not reach. On Windows it would open a console.
      detached: process.platform !== 'win32',
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
    return { child, stop: () => stopProcessTree(child, tag) };
  }
}
