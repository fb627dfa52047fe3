import type { Fit, ShownEndpoint, ShownEntry } from '@toolway/admin-api';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { CommandError, EXIT } from '../failure.ts';
import type { HubClient } from '../hub/hub-client.ts';
import { addModeOptions, endpointOf, type ModeOptions } from '../input/endpoint.ts';
import { wholeNumber } from '../input/values.ts';
import { printFacts, printTable } from '../output/table.ts';
import { print, printJson, tell } from '../output/terminal.ts';
import { counted } from '../output/words.ts';
import { Collection } from './collection.ts';

type FitOptions = OutputOptions & ModeOptions & { serverName?: string; maxTokens?: number };

const MOST_NAMED = 10;

const ENDPOINTS = new Collection<ShownEndpoint>('endpoint', {
  kind: ({ kind }) => kind,
  name: ({ name }) => name,
  mode: ({ mode }) => mode,
  tools: ({ toolCount }) => toolCount,
  address: ({ url }) => url,
});

/** With none, the hub takes all endpoints together. */
const endpointOrAll = (given: string | undefined): string | undefined => given && endpointOf(given);

async function show(hub: HubClient, options: OutputOptions & { openapiUrl?: true }, given?: string): Promise<void> {
  const wanted = endpointOf(given);
  const all = await hub.list<ShownEndpoint>('endpoints', wanted ? { q: wanted } : { kind: 'hub' });
  const found = all.find(({ path }) => path === wanted) ?? all.find(({ name }) => name === wanted);
  if (!found)
    throw new CommandError(
      `There is no endpoint /mcp${wanted && `/${wanted}`}. See \`toolway endpoints list\`.`,
      EXIT.notFound,
    );
  const { kind, name, description, mode, toolCount, url, smartUrl, openapiUrl } = found;
  if (options.json) printJson(found);
  else if (options.openapiUrl) print(openapiUrl);
  else
    printFacts({
      Name: name,
      Kind: kind,
      Description: description,
      Mode: mode,
      Tools: toolCount,
      MCP: url,
      Smart: smartUrl,
      OpenAPI: openapiUrl,
    });
}

function printFit({ checks, tools, tokens, hasKnownLimits }: Fit, client: string): void {
  printTable(checks, {
    check: ({ check }) => check,
    result: ({ passed }) => (passed ? { text: 'ok', style: 'green' } : { text: 'fails', style: 'red' }),
    measured: ({ measured }) => measured,
    limit: ({ limit }) => limit ?? '',
  });
  for (const { check, detail, remedy, tools: names, toolCount } of checks.filter(({ passed }) => !passed)) {
    const more = toolCount > MOST_NAMED ? ` and ${toolCount - MOST_NAMED} more` : '';
    print('');
    printFacts({ Check: check, Finding: detail, Tools: names.slice(0, MOST_NAMED).join(', ') + more, Remedy: remedy });
  }
  tell(`The list has ${counted(tools, 'tool')}, in about ${counted(tokens, 'token')}.`);
  if (!hasKnownLimits) tell(`The limits of ${client} are not known, so only what holds for every client was checked.`);
}

async function fit(hub: HubClient, options: FitOptions, client: string, given?: string): Promise<void> {
  const { serverName, maxTokens } = options;
  const result = await hub.get<Fit>('endpoints/fit', {
    endpoint: endpointOf(given, options),
    client,
    serverName,
    maxTokens,
  });
  if (options.json) printJson(result);
  else printFit(result, client);
  if (!result.fits) throw new CommandError(`It does not fit ${client}.`);
}

async function lookalikes(hub: HubClient, { json }: OutputOptions, given?: string): Promise<void> {
  const sets = await hub.list<{ tools: ShownEntry[] }>('endpoints/lookalikes', { endpoint: endpointOrAll(given) });
  if (json) printJson(sets);
  else if (sets.length === 0) tell('A search can tell all tools apart.');
  else {
    printTable(
      sets.flatMap(({ tools }, at) => tools.map((tool) => ({ ...tool, set: at + 1 }))),
      {
        set: ({ set }) => set,
        server: ({ server }) => server,
        tool: ({ ownName }) => ownName,
        description: ({ description }) => description,
      },
    );
    tell('Give the tools of a set descriptions that say how they differ, or disable all but one.');
  }
}

async function unused(hub: HubClient, { json, days }: OutputOptions & { days: number }, given?: string): Promise<void> {
  const tools = await hub.list<ShownEntry>('endpoints/unused', { endpoint: endpointOrAll(given), days });
  if (json) printJson(tools);
  else if (tools.length === 0) tell(`No tool has gone uncalled for ${counted(days, 'day')}.`);
  else
    printTable(tools, {
      server: ({ server }) => server,
      tool: ({ ownName }) => ownName,
      description: ({ description }) => description,
    });
}

export const endpoints: Family = (program) => {
  const fitting = ['endpoints fit cursor dev', 'endpoints fit claude-code --smart'];
  const family = define(program, 'endpoints', 'show where clients connect, and how well it suits them', [
    'endpoints show dev --openapi-url',
    ...fitting,
    'endpoints unused --days 90',
  ]);
  ENDPOINTS.defineList(family);
  defineOnHub(family, 'show [endpoint]', 'show the addresses of a group, a server or the whole hub')
    .option('--openapi-url', 'print only the address of its OpenAPI document')
    .action(onHub(show));
  addModeOptions(
    defineOnHub(
      family,
      'fit <client> [endpoint]',
      "check it against a client's limits, and fail if it is beyond them",
      fitting,
    ),
  )
    .option('--server-name <name>', "the hub's name in the client's config file (default: toolway)")
    .option('--max-tokens <count>', 'how much its list of tools may take (default: 20000)', wholeNumber(1, 10_000_000))
    .action(onHub(fit));
  defineOnHub(family, 'lookalikes [endpoint]', 'list the tools that a search cannot tell apart').action(
    onHub(lookalikes),
  );
  defineOnHub(family, 'unused [endpoint]', 'list the tools that nobody has called')
    .option('--days <count>', 'in this many days', wholeNumber(1, 3650), 30)
    .action(onHub(unused));
};
