import type { ShownServer } from '@toolway/admin-api';
import type { RegistryEntries, RegistryEntry, RegistryProposal } from '@toolway/registry';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { CommandError, EXIT, usageError } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { confirm, type ConfirmOptions } from '../input/confirm.ts';
import { namedValue, oneOf, repeated, splitAt, wholeNumber } from '../input/values.ts';
import { withProgress } from '../output/progress.ts';
import { printTable } from '../output/table.ts';
import { printableLine, printJson, tell } from '../output/terminal.ts';
import { outcomeOf, tellHeld } from './install.ts';
import { ENTRY_COLUMNS, printEntry, tellProposal, type Field, type Way } from './registry-views.ts';
import { REVIEWS } from './server-flags.ts';
import { addWaitOptions, waiting, type WaitOptions } from './waiting.ts';

interface InstallOptions extends OutputOptions, ConfirmOptions, WaitOptions {
  name?: string;
  upgrade?: string;
  way?: string;
  value?: string[];
  review?: string;
  disabled?: true;
  dryRun?: true;
}

type Values = Map<string, string[]>;

const asking = <Result>(request: Promise<Result>): Promise<Result> => withProgress('Asking the registry', request);

async function search(
  hub: HubClient,
  { json, limit, cursor }: OutputOptions & { limit: number; cursor?: string },
  text?: string,
) {
  const page = await asking(hub.get<RegistryEntries>('registry/entries', { q: text, limit, cursor }));
  if (json) {
    printJson(page);
    return;
  }
  if (page.items.length > 0) printTable(page.items, ENTRY_COLUMNS);
  else tell(text ? 'No name in the registry has that text.' : 'The registry has no entries.');
  for (const problem of page.problems) tell(printableLine(problem));
  if (page.nextCursor) tell(printableLine(`For more, add --cursor '${page.nextCursor.replaceAll("'", "'\\''")}'`));
}

/** From `name`, or `name@version`. */
function entryAt(hub: HubClient, given: string): Promise<RegistryEntry> {
  const [name, version] = splitAt(given, '@') ?? [given];
  return asking(hub.get<RegistryEntry>('registry/entry', { name, version }));
}

async function show(hub: HubClient, { json }: OutputOptions, given: string): Promise<void> {
  const entry = await entryAt(hub, given);
  if (json) printJson(entry);
  else printEntry(entry);
}

function valuesIn(texts: readonly string[] = []): Values {
  const values: Values = new Map();
  for (const [id, value] of texts.map(namedValue)) values.set(id, [...(values.get(id) ?? []), value]);
  return values;
}

/** With what is still required, from the person at the terminal. */
async function completed(values: Values, way: Way | undefined): Promise<Values> {
  const isMissing = (field: Field): boolean => field.isRequired && field.default === null && !values.has(field.id);
  const missing = way?.unsupported ? [] : (way?.fields.filter(isMissing) ?? []);
  if (missing.length === 0) return values;
  if (!process.stdin.isTTY)
    throw usageError(
      printableLine(
        `It needs ${missing.map(({ id }) => `--value ${id}=…`).join(' ')}. \`toolway registry show\` explains each.`,
      ),
    );
  const { askSeen, askUnseen } = await import('../input/secret.ts');
  const answers: Values = new Map(values);
  for (const { id, description, isSecret } of missing)
    answers.set(id, await (isSecret ? askUnseen : askSeen)('value', `${id}${description && ` (${description})`}: `));
  return answers;
}

async function upgrade(hub: HubClient, options: InstallOptions, { definition }: RegistryProposal): Promise<void> {
  const { name, connection, tags } = definition;
  await confirm(options, 'Change the server to this?');
  const body = { connection, tags, review: options.review };
  const server = await waiting(options, name, (query) =>
    hub.call<ShownServer>('PATCH', pathOf('servers', name), { body, query }),
  );
  if (options.json) printJson(server);
  else tell(`The server "${server.name}" was changed.`);
  if (options.wait) tellHeld(server);
}

async function install(hub: HubClient, options: InstallOptions, given: string): Promise<void> {
  const stated = valuesIn(options.value);
  if (options.upgrade !== undefined && (options.name !== undefined || options.disabled))
    throw usageError('--name and --disabled are for a new server, and not for --upgrade.');
  const { name, version, ways, installed } = await entryAt(hub, given);
  if (options.upgrade !== undefined && !installed.some(({ server }) => server === options.upgrade))
    throw new CommandError(printableLine(`No server "${options.upgrade}" was installed from ${name}.`), EXIT.notFound);
  const way = ways.find(({ id, unsupported }) => (options.way === undefined ? !unsupported : id === options.way));
  const values = Object.fromEntries(await completed(stated, way));
  const choice = { name, version, way: way?.id ?? options.way, values, serverName: options.upgrade ?? options.name };
  const proposal = await asking(hub.call<RegistryProposal>('POST', 'registry/definition', { body: choice }));
  const { definition, ...masked } = proposal;
  tellProposal(proposal);
  if (options.upgrade === undefined)
    for (const one of installed)
      tell(
        printableLine(
          `Note:     "${one.server}" has ${one.version} of it. To change that one, add --upgrade ${one.server}.`,
        ),
      );
  if (options.dryRun) {
    if (options.json) printJson({ name: definition.name, ...masked });
    return;
  }
  if (options.upgrade !== undefined) return upgrade(hub, options, proposal);
  await confirm(options, 'Add this server?');
  const body = { ...definition, review: options.review ?? definition.review, enabled: !options.disabled };
  const server = await waiting(options, definition.name, (query) =>
    hub.call<ShownServer>('POST', 'servers', { body, query }),
  );
  if (options.json) printJson(server);
  else tell(`The server "${server.name}" was added, ${outcomeOf(server, options)}.`);
}

export const registry: Family = (program) => {
  const installing = [
    'registry install io.github.acme/weather --value API_KEY=env:WEATHER_KEY --wait',
    'registry install io.github.acme/weather@1.2.0 --way remote --review hold --yes',
  ];
  const family = define(
    program,
    'registry',
    'find servers in the registry that the setting registry.url names, and install them',
    ['registry search weather', 'registry show io.github.acme/weather', ...installing],
  );
  defineOnHub(family, 'search [text]', 'list the entries, or those whose name has a text')
    .option('-n, --limit <count>', 'how many at most', wholeNumber(1, 100), 30)
    .option('--cursor <cursor>', 'go on where the last page ended')
    .action(onHub(search));
  defineOnHub(family, 'show <entry>', 'show NAME or NAME@VERSION, with the ways to install it and their values').action(
    onHub(show),
  );
  const command = defineOnHub(
    family,
    'install <entry>',
    'show what NAME or NAME@VERSION would run, ask, and add it as a server',
    installing,
  )
    .option('--way <way>', 'such as npm or remote (default: the first that can be installed)')
    .option('--value <name=text>', "a value that it takes; env:NAME is this shell's (repeatable)", repeated)
    .option('--name <name>', "of the server (default: made of the entry's)")
    .option('--upgrade <server>', 'change this server, which came from the same entry, and add none')
    .option('--review <policy>', `for its definitions: ${REVIEWS.join(', ')}`, oneOf(...REVIEWS))
    .option('--disabled', 'add it disabled')
    .option('--dry-run', 'only show what it would run')
    .option('-y, --yes', 'do not ask');
  addWaitOptions(command).action(onHub(install));
};
