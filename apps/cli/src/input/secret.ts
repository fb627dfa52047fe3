// Ways to be given a secret that keep it out of the process list and the shell's history.
import { createInterface } from 'node:readline/promises';
import { text as readAll } from 'node:stream/consumers';
import { usageError } from '../failure.ts';
import { printableLine } from '../output/terminal.ts';

/** With no output, readline edits the line and echoes nothing. Left to itself, the terminal does both. */
async function ask(isUnseen: boolean, noun: string, questions: string[]): Promise<string[]> {
  const lines = createInterface({ input: process.stdin, terminal: isUnseen, historySize: 0 });
  lines.on('SIGINT', () => lines.close());
  const typed = lines[Symbol.asyncIterator]();
  const answers: string[] = [];
  try {
    for (const question of questions) {
      process.stderr.write(printableLine(question));
      const line = await typed.next();
      if (isUnseen) process.stderr.write('\n');
      if (line.done) throw usageError(`No ${noun} was given, and nothing was changed.`);
      answers.push(line.value);
    }
    return answers;
  } finally {
    lines.close();
  }
}

/** `noun` is what is asked for. */
export const askUnseen = (noun: string, ...questions: string[]): Promise<string[]> => ask(true, noun, questions);
export const askSeen = (noun: string, ...questions: string[]): Promise<string[]> => ask(false, noun, questions);

/** All of stdin, but for the end of its last line. */
export const readSecret = async (): Promise<string> => (await readAll(process.stdin)).replace(/\r?\n$/, '');
