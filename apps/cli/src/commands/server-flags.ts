// The flags that describe a server, when it is added and when it is changed.
import type { Command } from 'commander';
import { usageError } from '../failure.ts';
import { oneOf, repeated, span, splitAt } from '../input/values.ts';

export interface ServerOptions {
  env?: string[];
  header?: string[];
  tag?: string[];
  cwd?: string;
  timeout?: number;
  strategy?: string;
  description?: string;
  startOnDemand?: boolean;
  review?: string;
}

const STRATEGIES = ['least-busy', 'round-robin', 'random', 'tag-match-unique'];
export const REVIEWS = ['accept', 'flag', 'hold'];

export const addServerOptions = (command: Command): Command =>
  command
    .option('-e, --env <NAME=VALUE...>', "its variables; a NAME alone takes this shell's value")
    .option('-H, --header <header...>', 'its HTTP headers, each as "Name: value"')
    .option('--cwd <folder>', "its working directory, on the hub's machine")
    .option('--tag <NAME=VALUE>', 'a tag (repeatable)', repeated)
    .option('--timeout <seconds>', "for each call (default: the hub's calls.timeoutMs)", span)
    .option('--strategy <strategy>', `how an instance is chosen: ${STRATEGIES.join(', ')}`, oneOf(...STRATEGIES))
    .option('--start-on-demand', 'run it only from a call until it is idle')
    .option('--review <policy>', `for its new and changed definitions: ${REVIEWS.join(', ')}`, oneOf(...REVIEWS))
    .option('-d, --description <text>', 'what it is for');

function variableOf(text: string): [string, string] {
  const value = process.env[text];
  const pair = splitAt(text, '=') ?? (value === undefined ? undefined : [text, value]);
  if (!pair)
    throw usageError('--env takes NAME=VALUE, or the NAME of a variable that is set. Put it after the command.');
  return pair;
}

function headerOf(text: string): [string, string] {
  const [name, value] = splitAt(text, ':') ?? [];
  if (name === undefined || value === undefined)
    throw usageError('--header takes "Name: value". Put it after the address.');
  return [name.trim(), value.trim()];
}

function tagOf(text: string): [string, string] {
  const pair = splitAt(text, '=');
  if (!pair) throw usageError('--tag takes NAME=VALUE.');
  return pair;
}

const mapOf = (texts: string[] | undefined, pairOf: (text: string) => [string, string]) =>
  texts && Object.fromEntries(texts.map(pairOf));

/** By their names in the REST API. What was not given is `undefined`. */
export function serverFieldsIn(options: ServerOptions) {
  const { description, strategy, startOnDemand, timeout, cwd, review } = options;
  return {
    fields: {
      description,
      tags: mapOf(options.tag, tagOf),
      instanceSelectionStrategy: strategy,
      startOnDemand,
      review,
      options: { timeout },
    },
    program: { env: mapOf(options.env, variableOf), cwd },
    headers: mapOf(options.header, headerOf),
  };
}
