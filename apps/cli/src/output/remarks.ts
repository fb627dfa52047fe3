import { tell } from './terminal.ts';

/** What the reader of a config file has to say about it. */
export function tellRemarks({ problems, notes }: { problems: readonly string[]; notes: readonly string[] }): void {
  for (const problem of problems) tell(`Problem: ${problem}`);
  for (const note of notes) tell(`Note: ${note}`);
}
