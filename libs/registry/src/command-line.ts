import type { Launch } from './launches.ts';

const UNSEEN = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;

const escaped = (character: string): string =>
  UNSEEN.test(character)
    ? `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`
    : character.replace(/['\\]/, '\\$&');

/** As Bash would need it, so that no word can pass for two, and no character hide. */
function quoted(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return UNSEEN.test(word) ? `$'${word.replace(/./gsu, escaped)}'` : `'${word.replaceAll("'", "'\\''")}'`;
}

/** For a person to read. The hub starts a program without a shell. */
export const commandLineOf = ({ command, args, env }: NonNullable<Launch['program']>): string =>
  [
    ...Object.entries(env).map(([name, value]) => `${quoted(name)}=${quoted(value)}`),
    command,
    ...args.map(quoted),
  ].join(' ');
