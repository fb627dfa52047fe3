import { createRequire } from 'node:module';
import { Command } from 'commander';
import { completion } from './commands/completion.ts';
import { doctor } from './commands/doctor.ts';
import { groups } from './commands/groups.ts';
import { install } from './commands/install.ts';
import { keys } from './commands/keys.ts';
import { logs } from './commands/logs.ts';
import { run } from './commands/run.ts';
import { search } from './commands/search.ts';
import { list, servers } from './commands/servers.ts';
import { settings } from './commands/settings.ts';
import { snippet } from './commands/snippet.ts';
import { status } from './commands/status.ts';
import { stdio } from './commands/stdio.ts';
import { teams } from './commands/teams.ts';
import { tokens } from './commands/tokens.ts';
import { toolUse } from './commands/tool-use.ts';
import { ui } from './commands/ui.ts';
import { useGuide } from './commands/use-guide.ts';
import { users } from './commands/users.ts';
import { addExamples, addHubOptions, type Family } from './define.ts';

/** By their headings in the help. Every run loads them all, so each imports what is heavy only in its action. */
const FAMILIES: Record<string, Family[]> = {
  'The hub:': [run, status, logs, ui, doctor],
  'Servers and tools:': [list, install, servers, groups, search, toolUse, useGuide],
  'Clients:': [snippet, stdio],
  'Access:': [keys, users, teams, tokens],
  'Configuration:': [settings],
  'More:': [completion],
};

const { version } = createRequire(import.meta.url)('toolway/package.json') as { version: string };

/** With only the arguments that it needs, which keeps the list narrow. */
const termOf = (command: Command): string =>
  [command.name(), ...command.registeredArguments.flatMap((one) => (one.required ? `<${one.name()}>` : []))].join(' ');

export function createProgram(): Command {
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
  for (const [heading, families] of Object.entries(FAMILIES)) {
    program.commandsGroup(heading);
    for (const family of families) family(program);
  }
  program.helpCommand('help [command]', "show a command's help");
  return addExamples(program, [
    'start --daemon',
    'install everything --wait -- npx -y @modelcontextprotocol/server-everything',
    'search "add two numbers"',
    'snippet claude-code',
  ]);
}
