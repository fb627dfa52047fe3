import type { Command, Option } from 'commander';

/** They say which hub to ask, and how to wait and answer. */
const OF_THE_REQUEST = ['dataDir', 'url', 'token', 'json', 'wait', 'waitTimeout'];

/** The flags on the command line that say something about the item itself. */
export function fieldFlagsGiven(command: Command): Option[] {
  return command.options.filter((option) => {
    const name = option.attributeName();
    return !OF_THE_REQUEST.includes(name) && command.getOptionValueSource(name) === 'cli';
  });
}
