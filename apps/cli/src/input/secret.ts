// Ways to be given a secret that keep it out of the process list and the shell's history.
import { createInterface } from 'node:readline/promises';
import { text as readAll } from 'node:stream/consumers';
import { usageError } from '../failure.ts';
import { printableLine } from '../output/terminal.ts';

/** With no output, readline edits the line and echoes nothing. `noun` is what is asked for. */
export async function askUnseen(noun: string, ...questions: string[]): Promise<string[]> {
  const lines = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  lines.on('SIGINT', () => lines.close());
  const typed = lines[Symbol.asyncIterator]();
  const answers: string[] = [];
  try {
    for (const question of questions) {
      process.stderr.write(printableLine(question));
      const line = await typed.next();
      process.stderr.write('\n');
      if (line.done) throw usageError(`No ${noun} was given, and nothing was changed.`);
      answers.push(line.value);
    }
    return answers;
  } finally {
    lines.close();
  }
}

/** All of stdin, but for the end of its last line. */
export const readSecret = async (): Promise<string> => (await readAll(process.stdin)).replace(/\r?\n$/, '');
