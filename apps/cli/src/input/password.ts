import { createInterface } from 'node:readline/promises';
import { text as readAll } from 'node:stream/consumers';
import { usageError } from '../failure.ts';

export interface PasswordOptions {
  passwordStdin?: true;
  generatePassword?: true;
}

/** With no output, readline edits the line and echoes nothing. */
async function ask(...questions: string[]): Promise<string[]> {
  const lines = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  lines.on('SIGINT', () => lines.close());
  const typed = lines[Symbol.asyncIterator]();
  const answers: string[] = [];
  try {
    for (const question of questions) {
      process.stderr.write(question);
      const line = await typed.next();
      process.stderr.write('\n');
      if (line.done) throw usageError('No password was given, and nothing was changed.');
      answers.push(line.value);
    }
    return answers;
  } finally {
    lines.close();
  }
}

/** From stdin or a prompt, never from the command line. Where nobody can be asked, one is made up. */
export async function newPassword(options: PasswordOptions): Promise<{ password: string; isMade: boolean }> {
  if (options.passwordStdin) return { password: (await readAll(process.stdin)).replace(/\r?\n$/, ''), isMade: false };
  if (options.generatePassword || !process.stdin.isTTY) {
    return { password: Buffer.from(crypto.getRandomValues(new Uint8Array(15))).toString('base64url'), isMade: true };
  }
  const [password = '', again] = await ask('New password: ', 'Once more: ');
  if (password !== again) throw usageError('The two passwords differ, and nothing was changed.');
  return { password, isMade: false };
}
