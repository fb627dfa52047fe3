import { readFileSync } from 'node:fs';
import type { JsonObject } from '@toolway/protocol';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { CommandError, EXIT, usageError } from '../failure.ts';
import type { HubClient } from '../hub/hub-client.ts';
import { parsedOrNothing } from '../hub/refusal.ts';
import { isObject } from '../input/json-argument.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, tell } from '../output/terminal.ts';

const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

export async function readSettings(hub: HubClient): Promise<JsonObject> {
  const { etag, ...settings } = await hub.get<JsonObject>('settings');
  return settings;
}

async function readSetting(hub: HubClient, name: string): Promise<unknown> {
  const settings = await readSettings(hub);
  if (Object.hasOwn(settings, name)) return settings[name];
  const { closest } = await import('fastest-levenshtein');
  const names = Object.keys(settings);
  const near = names.find((one) => one.toLowerCase().includes(name.toLowerCase())) ?? closest(name, names);
  throw new CommandError(`There is no setting "${name}". Did you mean "${near}"?`, EXIT.notFound);
}

async function list(hub: HubClient, { json }: OutputOptions, text = ''): Promise<void> {
  const found = Object.entries(await readSettings(hub)).filter(([name]) =>
    name.toLowerCase().includes(text.toLowerCase()),
  );
  if (json) printJson(Object.fromEntries(found));
  else if (found.length === 0) tell('No setting matches.');
  else printTable(found, { setting: ([name]) => name, value: ([, value]) => textOf(value) });
}

async function get(hub: HubClient, { json }: OutputOptions, name: string): Promise<void> {
  const value = await readSetting(hub, name);
  if (json) printJson(value);
  else print(textOf(value));
}

async function save(hub: HubClient, { json }: OutputOptions, name: string, value: unknown): Promise<void> {
  const now = (await hub.call<JsonObject>('PATCH', 'settings', { body: { [name]: value } }))[name];
  if (json) printJson({ [name]: now });
  else tell(`${name} is now ${JSON.stringify(now)}.`);
}

/** The present value tells whether `123` means a number or a text. */
async function set(hub: HubClient, options: OutputOptions & { stdin?: true }, name: string, given?: string) {
  if ((given === undefined) === !options.stdin) throw usageError('Give either a value or --stdin.');
  const present = await readSetting(hub, name);
  const text = given ?? readFileSync(0, 'utf8').replace(/\r?\n$/, '');
  const parsed = parsedOrNothing(text);
  if (isObject(present) && isObject(parsed)) {
    // A patch would keep the members that this does not state.
    const cleared = Object.fromEntries(Object.keys(present).map((key) => [key, null]));
    return save(hub, options, name, { ...cleared, ...parsed });
  }
  const isBareList = Array.isArray(present) && !Array.isArray(parsed);
  const items = text.split(',').flatMap((item) => item.trim() || []);
  await save(hub, options, name, typeof present === 'string' ? text : isBareList ? items : (parsed ?? text));
}

async function reset(hub: HubClient, options: OutputOptions, name: string): Promise<void> {
  await readSetting(hub, name);
  await save(hub, options, name, null);
}

export const settings: Family = (program) => {
  const examples = ['settings set calls.timeoutMs 120000', 'settings set smartRouting.openaiApiKey --stdin < key.txt'];
  const family = define(program, 'settings', "read and change the hub's settings", [
    'settings list routing',
    ...examples,
  ]);
  defineOnHub(family, 'list [text]', 'list the settings, or those that have a text').alias('ls').action(onHub(list));
  defineOnHub(family, 'get <setting>', "print a setting's value").action(onHub(get));
  defineOnHub(family, 'set <setting> [value]', 'change a setting', examples)
    .option('--stdin', 'read the value from stdin, as befits a secret')
    .action(onHub(set));
  defineOnHub(family, 'reset <setting>', 'bring back its default').action(onHub(reset));
};
