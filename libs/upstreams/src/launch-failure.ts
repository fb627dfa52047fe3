import type { ChildProcess } from 'node:child_process';
import { statSync } from 'node:fs';
import { parse } from 'node:path';
import { describeError } from '@toolway/environment';
import { Failure } from './failure.ts';
import type { Command } from './process-launcher.ts';

const UV = 'Install uv (https://docs.astral.sh/uv/)';
const NODE = 'Install Node.js (https://nodejs.org/)';
const INSTALL = new Map(Object.entries({ uvx: UV, uv: UV, npx: NODE, npm: NODE, node: NODE }));

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Why a command did not start. */
export function launchFailure(error: unknown, { command, args, cwd }: Command): Failure {
  const failed = (reason: string, remedy: string): Failure => new Failure('launch_failed', reason, remedy);
  // The system reports a missing directory with the same code as a missing command.
  if (!isDirectory(cwd)) return failed(`The working directory ${cwd} does not exist.`, 'Create it, or correct "cwd".');
  const { code } = error as NodeJS.ErrnoException;
  // A whole command line, pasted as the command, may hold secrets.
  const isLine = (args.length === 0 ? /[\s=]/ : /\s-|=/).test(command);
  const shown = isLine ? command.replace(/(?<=[\s=]).*/s, '…') : command;
  if (code === 'EACCES') {
    return failed(`The command "${shown}" may not be run.`, "Make it executable for the hub's user.");
  }
  if (code !== 'ENOENT') {
    const reason = `The command "${shown}" could not be started: ${describeError(error).replaceAll(command, () => shown)}.`;
    return failed(reason, "Check the definition, and the machine's limits on processes and open files.");
  }
  const remedy = isLine
    ? 'Put the program in "command" and the rest in "args".'
    : `${INSTALL.get(parse(command).name) ?? 'Install it'} and put it on the hub's PATH, or give its full path.`;
  return new Failure('command_not_found', `The command "${shown}" was not found.`, remedy);
}

/** Why a process that had started is of no more use. */
export function exitFailure({ signalCode, exitCode }: ChildProcess): Failure {
  const remedy = 'Run its command by hand to see what it needs.';
  if (signalCode) {
    const outOfMemory = 'If nobody killed it, the machine may have run out of memory.';
    return new Failure(
      'exited',
      `The process was ended by ${signalCode}.`,
      signalCode === 'SIGKILL' ? outOfMemory : remedy,
    );
  }
  if (exitCode !== null) return new Failure('exited', `The process exited with code ${exitCode}.`, remedy);
  return new Failure('exited', 'The process closed its standard input or output.', remedy);
}

export const slowStart = (what: string, timeoutMs: number, check: string): Failure =>
  new Failure(
    'start_timeout',
    `The server did not ${what} within ${timeoutMs} ms.`,
    `Check ${check}, or give it more time in "options.startTimeout".`,
  );
