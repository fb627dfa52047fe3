import { Failure, type FailureCode } from './failure.ts';
import type { Mask } from './secrets.ts';

const MAX_LINES = 12;
const MAX_LENGTH = 1500;
const STACK_FRAME = /^\s+at /;

/** What package runners and servers print before they exit, where that says more than the exit code. */
const SIGNS: readonly { pattern: RegExp; code: FailureCode; remedy: string }[] = [
  {
    pattern: /no YES option/,
    code: 'install_failed',
    remedy: 'npm is set to install nothing unasked: put "-y" first in "args".',
  },
  {
    pattern:
      /npm (error|ERR!) (code )?(E?404|ETARGET|notarget)|No solution found when resolving|No matching distribution/,
    code: 'package_not_found',
    remedy: 'The registry has no such package or version. Check its name in "args", and the package mirror.',
  },
  {
    pattern: /npm (error|ERR!) (code E|network)|Failed to (fetch|download|build)/,
    code: 'install_failed',
    remedy: 'Its package could not be installed. Check the network, the proxy variables and the package mirror.',
  },
  {
    pattern: /EADDRINUSE|address already in use/i,
    code: 'port_in_use',
    remedy: 'Its port is taken. Stop the program that has it, or give each instance a port of its own.',
  },
];

/** The last lines that a process printed, which explain its failure. */
export class OutputTail {
  private readonly lines: string[] = [];

  constructor(private readonly mask: Mask) {}

  /** Takes a line that is masked already. */
  keep(line: string): void {
    if (!line || STACK_FRAME.test(line)) return;
    if (this.lines.push(line) > MAX_LINES) this.lines.shift();
  }

  /** A failure as it is shown: masked, with this output, and with the remedy that the output calls for. */
  explain(failure: Failure): Failure {
    const output = this.lines.join('\n').slice(-MAX_LENGTH) || failure.output;
    const sign = failure.code === 'exited' ? SIGNS.find(({ pattern }) => pattern.test(output)) : undefined;
    const { code, remedy } = sign ?? failure;
    return new Failure(code, this.mask(failure.reason), remedy, { output, cause: failure.cause });
  }
}
