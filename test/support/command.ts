import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { until } from './upstreams.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const TOOLWAY = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));

/** A hub in a process of its own, on a machine that other tests keep busy. */
const START_MS = 90_000;

const running = new Set<{ stop(): Promise<unknown> }>();

export const stopCommands = () => Promise.all([...running].map((command) => command.stop()));

/** The built `toolway` command, in a process of its own. */
export const toolway = (args: string[], options) => run(process.execPath, [TOOLWAY, ...args], options);

/** A program that runs a hub. It has ended when the last process that shares its output has. */
export function run(program: string, args: string[], { cwd, variables = {} }) {
  const env = { PATH: process.env.PATH, HOME: cwd, PORT: '0', TOOLWAY_EMBEDDINGS: 'off', ...variables };
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const command = {
    pid: child.pid,
    stdout: '',
    stderr: '',
    exitCode: once(child, 'close').then(([code]) => (running.delete(command), code)),
    stop: (signal: NodeJS.Signals = 'SIGTERM') => (child.kill(signal), command.exitCode),

    /** The first group of the pattern, once it has been printed. */
    async printed(pattern: RegExp) {
      await until(() => pattern.test(command.stdout) || !running.has(command), START_MS);
      const found = pattern.exec(command.stdout);
      if (!found) throw new Error(`It ended without printing ${pattern}:\n${command.stdout}${command.stderr}`);
      return found[1];
    },
  };
  running.add(command);
  child.stdout.setEncoding('utf8').on('data', (text) => (command.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (command.stderr += text));
  return command;
}

export function isAlive(pid: number): boolean {
  try {
    // An orphan that has ended stays a zombie until init collects it, and a container's init may never.
    return (
      process.kill(pid, 0) && !(process.platform === 'linux' && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')))
    );
  } catch {
    return false;
  }
}
