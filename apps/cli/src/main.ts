#!/usr/bin/env node
import { VERSION, type StartFlags } from '@toolway/environment';
import { Command } from 'commander';
import { failureText } from './failure.ts';
import { start } from './start.ts';

const program = new Command('toolway')
  .description('An MCP gateway: many servers behind one address.')
  .version(VERSION)
  .showHelpAfterError('Run "toolway --help" for usage.');

program
  .command('start')
  .description('run the hub')
  .option('--config <file>', 'the config file (default: ./mcp_settings.json)')
  .option('--port <number>', 'the port to listen on (default: PORT, or 3000)')
  .option('--host <address>', 'the address to listen on (default: HOST, or 127.0.0.1)')
  .option('--data-dir <folder>', 'where data is kept (default: TOOLWAY_DATA_DIR, or ~/.toolway)')
  .option('--daemon', 'run in the background')
  .action((flags: StartFlags & { daemon?: true }) => start(flags));

// A reader that has gone, as with `toolway start | head`, is no reason for the hub to stop.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  console.error(failureText(error));
  process.exitCode = 1;
}
