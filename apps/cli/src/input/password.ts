import { usageError } from '../failure.ts';
import { askUnseen, readSecret } from './secret.ts';

export interface PasswordOptions {
  passwordStdin?: true;
  generatePassword?: true;
}

/** From stdin or a prompt, never from the command line. Where nobody can be asked, one is made up. */
export async function newPassword(options: PasswordOptions): Promise<{ password: string; isMade: boolean }> {
  if (options.passwordStdin) return { password: await readSecret(), isMade: false };
  if (options.generatePassword || !process.stdin.isTTY) {
    return { password: Buffer.from(crypto.getRandomValues(new Uint8Array(15))).toString('base64url'), isMade: true };
  }
  const [password = '', again] = await askUnseen('password', 'New password: ', 'Once more: ');
  if (password !== again) throw usageError('The two passwords differ, and nothing was changed.');
  return { password, isMade: false };
}
