import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addExamples, addHubOptions, type Family } from './define.ts';

/** By their heading in the help and their commands. The help loads them all, so each leaves what is heavy to its action. */
const FAMILIES: Record<string, Record<string, () => Promise<Family>>> = {
  'The hub:': {
    'start stop restart': async () => (await import('./commands/run.ts')).run,
    status: async () => (await import('./commands/status.ts')).status,
    logs: async () => (await import('./commands/logs.ts')).logs,
    ui: async () => (await import('./commands/ui.ts')).ui,
    doctor: async () => (await import('./commands/doctor.ts')).doctor,
  },
  'Servers and tools:': {
    list: async () => (await import('./commands/servers.ts')).list,
    install: async () => (await import('./commands/install.ts')).install,
    servers: async () => (await import('./commands/servers.ts')).servers,
    registry: async () => (await import('./commands/registry.ts')).registry,
    libraries: async () => (await import('./commands/libraries.ts')).libraries,
    review: async () => (await import('./commands/review.ts')).review,
    groups: async () => (await import('./commands/groups.ts')).groups,
    connections: async () => (await import('./commands/connections.ts')).connections,
    search: async () => (await import('./commands/search.ts')).search,
    'tool-use': async () => (await import('./commands/tool-use.ts')).toolUse,
    'use-guide': async () => (await import('./commands/use-guide.ts')).useGuide,
  },
  'Clients:': {
    endpoints: async () => (await import('./commands/endpoints.ts')).endpoints,
    snippet: async () => (await import('./commands/snippet.ts')).snippet,
    stdio: async () => (await import('./commands/stdio.ts')).stdio,
  },
  'Access:': {
    keys: async () => (await import('./commands/keys.ts')).keys,
    users: async () => (await import('./commands/users.ts')).users,
    teams: async () => (await import('./commands/teams.ts')).teams,
    tokens: async () => (await import('./commands/tokens.ts')).tokens,
    authorizations: async () => (await import('./commands/authorizations.ts')).authorizations,
    'oauth-clients': async () => (await import('./commands/oauth-clients.ts')).oauthClients,
  },
  'Configuration:': {
    import: async () => (await import('./commands/import.ts')).importFile,
    export: async () => (await import('./commands/export.ts')).exportFile,
    config: async () => (await import('./commands/config.ts')).config,
    settings: async () => (await import('./commands/settings.ts')).settings,
  },
  'Data:': {
    'backup restore secret-key': async () => (await import('./commands/data.ts')).data,
  },
  'More:': {
    completion: async () => (await import('./commands/completion.ts')).completion,
  },
};

const { version } = createRequire(import.meta.url)('toolway/package.json') as { version: string };

/** With only the arguments that it needs, which keeps the list narrow. */
const termOf = (command: Command): string =>
  [command.name(), ...command.registeredArguments.flatMap((one) => (one.required ? `<${one.name()}>` : []))].join(' ');

async function loadFamilies(command: string): Promise<{ heading: string; family: Family }[]> {
  const all = Object.entries(FAMILIES).flatMap(([heading, families]) =>
    Object.entries(families).map(([names, load]) => ({ heading, names: names.split(' '), load })),
  );
  const named = all.filter(({ names }) => names.includes(command));
  return Promise.all(
    (named.length > 0 ? named : all).map(async ({ heading, load }) => ({ heading, family: await load() })),
  );
}

/** If the first word names a command, the program has only that one's family. */
export async function createProgram(firstWord = ''): Promise<Command> {
  const program = new Command('toolway')
    .description('An MCP gateway: many servers behind one address.')
    .version(version, '-v, --version', 'show the version')
    .helpOption('-h, --help', 'show this help')
    // Or the `-v` of a server's own command line would be taken for ours.
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for usage and examples.')
    .configureHelp({ subcommandTerm: termOf })
    .exitOverride();
  addHubOptions(program);
  for (const { heading, family } of await loadFamilies(firstWord)) family(program.commandsGroup(heading));
  program.helpCommand('help [command]', "show a command's help");
  return addExamples(program, [
    'start --daemon',
    'install everything --wait -- npx -y @modelcontextprotocol/server-everything',
    'search "add two numbers"',
    'snippet claude-code',
  ]);
}
