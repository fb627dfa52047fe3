import { Argument } from 'commander';
import { act, addHubOptions, define, type Family } from '../define.ts';
import { jsonArgument } from '../input/json-argument.ts';
import type { Action, ToolUseOptions } from '../tool-use/request.ts';

const ACTIONS: Action[] = ['list-servers', 'list-tools', 'list-tags', 'get-tool', 'call-tool', 'search-tools'];

export const toolUse: Family = (program) => {
  const command = define(program, 'tool-use', 'list, search and call tools, with answers in JSON', [
    'tool-use list-servers',
    'tool-use list-tools --server files',
    'tool-use search-tools "read a file"',
    'tool-use get-tool --server files --tool read_file',
    `tool-use call-tool --server files --tool read_file --args '{"path": "notes.md"}'`,
  ])
    .addArgument(new Argument('<action>').choices(ACTIONS))
    .argument('[query]', 'for search-tools')
    .option('--server <server>', "whose tools (default: the hub's system tools, also called mcp-hub-lite)")
    .option('--tool <tool>', 'for get-tool and call-tool')
    .option('--args <json>', "the tool's arguments: a JSON object, @FILE, or - for stdin", jsonArgument('--args'))
    .option('--tags <json>', 'the tags that the instance must have', jsonArgument('--tags'))
    .option('--json', 'changes nothing, as every answer is JSON');
  addHubOptions(command).action(
    act(async (options: ToolUseOptions, action: Action, query?: string) => {
      await (await import('../tool-use/actions.ts')).useTool(action, options, query);
    }),
  );
};
