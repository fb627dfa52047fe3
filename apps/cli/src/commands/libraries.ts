import type { ShownServer } from '@toolway/admin-api';
import type { LibraryConnection, LibraryPrompt, LibraryResource } from '@toolway/servers';
import { Option, type Command } from 'commander';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { CommandError, EXIT, usageError } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { readConfigText } from '../input/config-text.ts';
import { repeated, splitAt } from '../input/values.ts';
import { printTable } from '../output/table.ts';
import { printJson, printVerbatim, tell } from '../output/terminal.ts';
import { yesOrNo } from '../output/words.ts';

type Library = ShownServer & { connection: LibraryConnection };
type Kind = 'prompt' | 'resource';
type Item = { library: string; kind: Kind; ownName: string; enabled: boolean } & (LibraryPrompt | LibraryResource);

interface AddOptions extends OutputOptions {
  text?: string;
  file?: string;
  title?: string;
  description?: string;
  replace?: true;
  argument?: string[];
  optionalArgument?: string[];
  name?: string;
  mimeType?: string;
}

const isLibrary = (server: ShownServer): server is Library => server.connection.type === 'library';

async function libraryCalled(hub: HubClient, name: string): Promise<Library> {
  const server = await hub.get<ShownServer>(pathOf('servers', name));
  if (!isLibrary(server))
    throw new CommandError(`The server "${name}" is no library. \`toolway libraries add\` makes one.`);
  return server;
}

function itemsOf(server: Library): Item[] {
  const placeOf = (kind: Kind, key: string) => {
    const overrides = new Map(Object.entries(server[`${kind}s`]));
    return {
      library: server.name,
      kind,
      ownName: key,
      enabled: (overrides.get(key) ?? overrides.get('*'))?.enabled ?? true,
    };
  };
  return [
    ...server.connection.prompts.map((prompt) => ({ ...placeOf('prompt', prompt.name), ...prompt })),
    ...server.connection.resources.map((resource) => ({ ...placeOf('resource', resource.uri), ...resource })),
  ];
}

async function addLibrary(hub: HubClient, { json, description }: AddOptions, name: string): Promise<void> {
  const server = await hub.call<ShownServer>('POST', 'servers', {
    body: { name, description, connection: { type: 'library' } },
  });
  if (json) printJson(server);
  else tell(`The library "${name}" was added. It is a server, and \`toolway servers\` manages it as one.`);
}

async function list(hub: HubClient, { json }: OutputOptions, name?: string): Promise<void> {
  const libraries =
    name === undefined ? (await hub.list<ShownServer>('servers')).filter(isLibrary) : [await libraryCalled(hub, name)];
  const items = libraries.flatMap(itemsOf);
  if (json) printJson(items);
  else if (items.length === 0)
    tell(
      libraries.length > 0
        ? `There are no prompts or resources in ${libraries.map((one) => `"${one.name}"`).join(', ')}.`
        : 'There are no libraries.',
    );
  else {
    printTable(items, {
      library: ({ library }) => library,
      kind: ({ kind }) => kind,
      name: ({ ownName }) => ownName,
      enabled: ({ enabled }) => yesOrNo(enabled),
      description: ({ description, title }) => description ?? title ?? '',
    });
  }
}

async function show(hub: HubClient, { json }: OutputOptions, library: string, name: string): Promise<void> {
  const item = itemsOf(await libraryCalled(hub, library)).find(({ ownName }) => ownName === name);
  if (!item) throw new CommandError(`"${library}" has no prompt or resource "${name}".`, EXIT.notFound);
  if (json) printJson(item);
  else printVerbatim('template' in item ? item.template : item.content);
}

function textIn({ text, file }: AddOptions): string | Promise<string> {
  if (file !== undefined) return readConfigText(file);
  if (text === undefined) throw usageError('Give its text with --text, or with --file.');
  return text;
}

const argumentsOf = (texts: string[] | undefined, required: boolean) =>
  (texts ?? []).map((text) => {
    const [name, description] = splitAt(text, '=') ?? [text];
    return { name, description, required };
  });

const FORMS: Record<Kind, (text: string, options: AddOptions) => object> = {
  prompt: (template, { argument, optionalArgument }) => ({
    template,
    arguments: [...argumentsOf(argument, true), ...argumentsOf(optionalArgument, false)],
  }),
  resource: (content, { name, mimeType }) => ({ content, name, mimeType }),
};

const pathTo = (library: string, kind: Kind, key: string): string =>
  pathOf(pathOf('servers', library, `${kind}s`), key);

const add = (kind: Kind) => async (hub: HubClient, options: AddOptions, library: string, key: string) => {
  const body = {
    title: options.title,
    description: options.description,
    ...FORMS[kind](await textIn(options), options),
  };
  const isIt = (item: Item): boolean => item.kind === kind && item.ownName === key;
  const before = await libraryCalled(hub, library);
  const exists = itemsOf(before).some(isIt);
  if (exists && !options.replace)
    throw new CommandError(`"${library}" has the ${kind} "${key}" already. Add --replace to overwrite it.`);
  const after = await hub.call<Library>('PUT', pathTo(library, kind, key), {
    body,
    headers: { 'if-match': before.etag },
  });
  if (options.json) printJson(itemsOf(after).find(isIt));
  else tell(`The ${kind} "${key}" was ${exists ? 'replaced' : 'added'}.`);
};

const remove =
  (kind: Kind) =>
  async (hub: HubClient, { json }: OutputOptions, library: string, key: string) => {
    await hub.call('DELETE', pathTo(library, kind, key));
    if (json) printJson({ removed: key });
    else tell(`The ${kind} "${key}" was removed.`);
  };

const addItemOptions = (command: Command): Command =>
  command
    .option('--text <text>', 'its text')
    .addOption(new Option('--file <file>', 'a file with its text, or - for stdin').conflicts('text'))
    .option('--title <title>', 'what clients call it')
    .option('-d, --description <text>', 'what it is for')
    .option('--replace', 'overwrite one that is there');

export const libraries: Family = (program) => {
  const prompt = 'libraries add-prompt house review --text "Review {{code}}" --argument code';
  const resource = 'libraries add-resource house docs://style --file STYLE.md --mime-type text/markdown';
  const family = define(program, 'libraries', 'manage the prompts and resources that the hub holds itself', [
    'libraries add house',
    prompt,
    resource,
  ]);
  defineOnHub(family, 'add <name>', 'add an empty library')
    .option('-d, --description <text>', 'what it is for')
    .action(onHub(addLibrary));
  defineOnHub(family, 'list [library]', 'list the prompts and resources of one library, or of all')
    .alias('ls')
    .action(onHub(list));
  defineOnHub(family, 'show <library> <name-or-uri>', "print a prompt's template or a resource's content").action(
    onHub(show),
  );
  addItemOptions(
    defineOnHub(family, 'add-prompt <library> <name>', 'add a prompt, in which {{NAME}} stands for an argument', [
      prompt,
    ]),
  )
    .option('--argument <NAME[=TEXT]>', 'a required argument, with what it is for (repeatable)', repeated)
    .option('--optional-argument <NAME[=TEXT]>', 'one that may be left out (repeatable)', repeated)
    .action(onHub(add('prompt')));
  addItemOptions(defineOnHub(family, 'add-resource <library> <uri>', 'add a resource', [resource]))
    .option('--name <name>', 'its name (default: its URI)')
    .option('--mime-type <type>', 'of its text (default: text/plain)')
    .action(onHub(add('resource')));
  defineOnHub(family, 'remove-prompt <library> <name>', 'remove a prompt for good').action(onHub(remove('prompt')));
  defineOnHub(family, 'remove-resource <library> <uri>', 'remove a resource for good').action(
    onHub(remove('resource')),
  );
};
