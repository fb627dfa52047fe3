import type { Snippet } from '@toolway/admin-api';
import { defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { CommandError, EXIT, usageError } from '../failure.ts';
import { credential, type HubOptions } from '../hub/connect.ts';
import type { HubClient } from '../hub/hub-client.ts';
import { addModeOptions, endpointOf, type ModeOptions } from '../input/endpoint.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, tell } from '../output/terminal.ts';
import { stdioEntry } from '../stdio/client-entry.ts';

const PLACEHOLDER = '<key>';

type Options = OutputOptions & ModeOptions & HubOptions & { key?: string; stdio?: true };

const loosely = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

function overStdio(snippet: Snippet, toolway: object): Snippet {
  if (snippet.language !== 'json' || !('mcpServers' in (JSON.parse(snippet.text) as object))) {
    throw usageError(`--stdio is for clients whose file has "mcpServers". ${snippet.name} can connect without it.`);
  }
  return { ...snippet, text: JSON.stringify({ mcpServers: { toolway } }, undefined, 2) };
}

async function show(hub: HubClient, options: Options, client?: string, given?: string): Promise<void> {
  const key = credential(options.key, 'TOOLWAY_KEY');
  const endpoint = endpointOf(given, options);
  const all = await hub.list<Snippet>('endpoints/snippets', { endpoint });
  // In JSON and TOML alike, the placeholder stands inside a quoted string.
  const withKey = (text: string): string =>
    key ? text.replaceAll(PLACEHOLDER, () => JSON.stringify(key).slice(1, -1)) : text;
  const snippets = all.map((one) => ({ ...one, text: withKey(one.text) }));
  if (client === undefined) {
    if (options.json) printJson(snippets);
    else printTable(snippets, { client: (one) => one.client, name: ({ name }) => name, where: ({ file }) => file });
    return;
  }

  const found = snippets.find((one) => [one.client, one.name].map(loosely).includes(loosely(client)));
  if (!found) {
    const known = snippets.map((one) => one.client).join(', ');
    throw new CommandError(`There is no snippet for "${client}". There are: ${known}.`, EXIT.notFound);
  }
  const stdioKey = hub.isLocal ? key : (key ?? PLACEHOLDER);
  const chosen = options.stdio ? overStdio(found, stdioEntry(options, endpoint, stdioKey)) : found;
  if (options.json) printJson(chosen);
  else {
    tell(`For ${chosen.name} (${chosen.file}):`);
    print(chosen.text);
  }
  if (chosen.text.includes(PLACEHOLDER))
    tell(`Put a key in place of ${PLACEHOLDER}. \`toolway keys add NAME --all\` makes one.`);
}

export const snippet: Family = (program) => {
  const description = "print what a client's config file needs; with no client, list them";
  const examples = [
    'snippet claude-code',
    'snippet cursor dev --smart',
    'snippet claude-desktop --stdio',
    'snippet vscode --key "$(toolway keys add vscode --all)"',
  ];
  addModeOptions(defineOnHub(program, 'snippet [client] [endpoint]', description, examples))
    .option('--key <key>', 'the key to put in (default: TOOLWAY_KEY)')
    .option('--stdio', "launch `toolway stdio`, which needs no key on the hub's machine")
    .action(onHub(show));
};
