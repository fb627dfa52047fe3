import type { ShownServer } from '@toolway/admin-api';
import type { Argument, Command, Option } from 'commander';
import { readSettings } from '../commands/settings.ts';
import { connect, type HubOptions } from '../hub/connect.ts';
import type { HubClient } from '../hub/hub-client.ts';

/** A shell hangs while it waits. */
const PATIENCE_MS = 2000;

const listed =
  (path: string, field = 'name') =>
  async (hub: HubClient) =>
    (await hub.list<Record<string, string>>(path)).flatMap((item) => item[field] ?? []);

/** By the name of an argument or of a flag's value. */
const NAMES: Record<string, (hub: HubClient) => Promise<string[]>> = {
  server: listed('servers'),
  library: async (hub) =>
    (await hub.list<ShownServer>('servers')).flatMap(({ name, connection }) =>
      connection.type === 'library' ? name : [],
    ),
  group: listed('groups'),
  user: listed('users', 'username'),
  team: listed('teams'),
  key: listed('keys'),
  token: listed('tokens'),
  connection: listed('connections', 'server'),
  authorization: listed('authorizations', 'id'),
  'oauth-client': listed('oauth-clients', 'id'),
  client: listed('endpoints/snippets', 'client'),
  endpoint: listed('endpoints', 'path'),
  setting: async (hub) => Object.keys(await readSettings(hub)),
};

/** Their values are secrets, and not the names of keys or tokens. */
const SECRET_FLAGS = ['--key', '--token'];

interface Place {
  command: Command;
  /** How many of its arguments have been given. */
  position: number;
  /** The flag whose value comes next. */
  flag: Option | undefined;
  values: Record<string, string>;
}

function placeAfter(program: Command, words: string[]): Place {
  const place: Place = { command: program, position: 0, flag: undefined, values: {} };
  // Bash makes three words of `--flag=value`.
  for (const word of words.filter((one) => one !== '=')) {
    const { command, flag } = place;
    const subcommand = command.commands.find((one) => one.name() === word || one.aliases().includes(word));
    place.flag = undefined;
    if (flag) place.values[flag.attributeName()] = word;
    else if (word.startsWith('-'))
      place.flag = command.options.find((one) => one.required && [one.short, one.long].includes(word));
    else if (subcommand) place.command = subcommand;
    else place.position++;
  }
  return place;
}

async function valuesOf(slot: Argument | Option, kind: string | undefined, options: HubOptions): Promise<string[]> {
  const namesOn = NAMES[kind ?? ''];
  if (slot.argChoices || !namesOn) return slot.argChoices ?? [];
  setTimeout(() => process.exit(), PATIENCE_MS).unref();
  return connect(options)
    .then(namesOn)
    .catch(() => []);
}

function candidatesAt({ command, position, flag, values }: Place, typed: string): string[] | Promise<string[]> {
  const help = command.createHelp();
  if (flag)
    return SECRET_FLAGS.includes(flag.long ?? '') ? [] : valuesOf(flag, /<(\w+)>/.exec(flag.flags)?.[1], values);
  if (typed.startsWith('-')) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (command.commands.length > 0) return help.visibleCommands(command).map((one) => one.name());
  const argument = command.registeredArguments[position];
  return argument ? valuesOf(argument, argument.name(), values) : [];
}

/** What the last of these words may become. */
export async function candidatesFor(program: Command, words: string[]): Promise<string[]> {
  const typed = words.at(-1) ?? '';
  const candidates = await candidatesAt(placeAfter(program, words.slice(0, -1)), typed);
  return candidates.filter((one) => one !== '' && one.startsWith(typed));
}
