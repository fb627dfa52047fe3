import { CommandError, usageError } from '../failure.ts';
import { printableLine } from '../output/terminal.ts';

export interface ConfirmOptions {
  yes?: true;
}

/** Returns only if the person agrees, or has done so with --yes. */
export async function confirm({ yes }: ConfirmOptions, question: string): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY)
    throw usageError('There is no terminal at which to ask, so nothing was changed. Add --yes to go ahead.');
  const { createInterface } = await import('node:readline/promises');
  const lines = createInterface({ input: process.stdin, terminal: false });
  process.stderr.write(`${printableLine(question)} [y/N] `);
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (answer.done || !/^y(es)?$/i.test(answer.value.trim())) throw new CommandError('Nothing was changed.');
}
