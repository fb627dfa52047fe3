import { statSync } from 'node:fs';
import { parse } from 'node:path';
import { describeError } from '@toolway/environment';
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

/** Why a command did not start, and what to do about it. */
export function describeLaunchFailure(error: unknown, { command, args, cwd }: Command): string {
  // The system reports a missing directory with the same code as a missing command.
  if (!isDirectory(cwd)) return `The working directory ${cwd} does not exist. Create it, or correct "cwd".`;
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'EACCES') return `The command "${command}" may not be run. Make it executable for the hub's user.`;
  if (code !== 'ENOENT') return `The command "${command}" could not be started: ${describeError(error)}`;
  if (args.length === 0 && /^[\w.-]+\s/.test(command)) {
    // The rest may hold secrets.
    return `The command "${command.replace(/\s.*/s, ' …')}" was not found. Put the program in "command" and the rest in "args".`;
  }
  const install = INSTALL.get(parse(command).name) ?? 'Install it';
  return `The command "${command}" was not found. ${install} and put it on the hub's PATH, or give its full path.`;
}

/** What to do about a launcher's last output, where it does not say so itself. Empty, or a sentence after a space. */
export const remedyFor = (output: string): string =>
  output.includes('no YES option') ? ' npm is set to install nothing unasked: put "-y" first in "args".' : '';
