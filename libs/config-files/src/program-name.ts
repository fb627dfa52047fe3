/** Of a command on any system, in lower case: `C:\nodejs\npx.CMD` is `npx`. */
export const programName = (command: string): string =>
  (command.split(/[\\/]/).at(-1) ?? '').toLowerCase().replace(/\.(?:exe|cmd|bat)$/, '');
