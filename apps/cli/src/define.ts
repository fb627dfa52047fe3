import { Option, type Command } from 'commander';
import { connect } from './hub/connect.ts';
import type { HubClient } from './hub/hub-client.ts';
import { Refusal } from './hub/refusal.ts';
import { wholeNumber } from './input/values.ts';

/** Adds one command, or a few that belong together. */
export type Family = (program: Command) => void;

export interface OutputOptions {
  json?: boolean;
}

export const dataDirOption = (): Option =>
  new Option('--data-dir <folder>', "the hub's data directory (default: TOOLWAY_DATA_DIR, or ~/.toolway)");

export const urlOption = (): Option => new Option('--url <address>', 'a hub elsewhere (default: TOOLWAY_URL)');

export const pidOption = (): Option =>
  new Option('--pid <number>', 'which of several hubs on the data directory').argParser(wholeNumber(1, 2 ** 32));

export function addHubOptions(command: Command): Command {
  const token = new Option('--token <token>', 'an API token, for --url (default: TOOLWAY_TOKEN)');
  for (const option of [dataDirOption(), urlOption(), token]) command.addOption(option.helpGroup('Which hub:'));
  return command;
}

/** Each is what follows "toolway". */
export const addExamples = (command: Command, examples: readonly string[]): Command =>
  command.addHelpText('after', ['', 'Examples:', ...examples.map((words) => `  toolway ${words}`)].join('\n'));

export function define(parent: Command, usage: string, description: string, examples: readonly string[] = []): Command {
  const command = parent.command(usage).description(description);
  return examples.length > 0 ? addExamples(command, examples) : command;
}

/** A command that asks a running hub, and can answer in JSON. */
export const defineOnHub = (...given: Parameters<typeof define>): Command =>
  addHubOptions(define(...given).option('--json', 'answer in JSON'));

/** An action, which states the types of its options and arguments. It also gets those given before the command's name. */
export function act(run: (options: never, ...args: never[]) => Promise<void>) {
  return async function (this: Command): Promise<void> {
    try {
      await run(this.optsWithGlobals<never>(), ...(this.processedArgs as never[]));
    } catch (error) {
      if (!(error instanceof Refusal && error.faults.length > 0)) throw error;
      throw (await import('./hub/flag-faults.ts')).withFlagNames(error, this);
    }
  };
}

/** An action that needs the hub. */
export const onHub = (run: (hub: HubClient, options: never, ...args: never[]) => Promise<void>) =>
  act(async (options, ...args) => run(await connect(options), options, ...args));
