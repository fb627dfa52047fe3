import { act, dataDirOption, define, urlOption, type Family } from '../define.ts';
import { addModeOptions } from '../input/endpoint.ts';
import type { StdioOptions } from '../stdio/route.ts';

export const stdio: Family = (program) => {
  const command = define(
    program,
    'stdio [endpoint]',
    'serve an endpoint on stdio, to a client that launches commands',
    ['stdio', 'stdio dev --smart', 'stdio --url https://hub.example.com/mcp/dev   # with TOOLWAY_KEY set'],
  );
  addModeOptions(command)
    .addOption(dataDirOption())
    .addOption(urlOption())
    .option('--key <key>', "an MCP key (default: TOOLWAY_KEY); with none, a local hub's every tool")
    .option('--key-header <name>', 'for a hub elsewhere that has set routing.bearerAuthHeaderName')
    .action(
      act(async (options: StdioOptions, endpoint?: string) => {
        await (await import('../stdio/serve-stdio.ts')).serveStdio(options, endpoint);
      }),
    );
};
