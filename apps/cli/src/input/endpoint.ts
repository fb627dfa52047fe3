import { Option, type Command } from 'commander';
import { usageError } from '../failure.ts';

export interface ModeOptions {
  smart?: true;
  browse?: true;
}

/** They spare users a `$`, which a shell would take for a variable. */
export const addModeOptions = (command: Command): Command =>
  command
    .option('--smart', 'offer a search instead of every tool, as $smart does')
    .addOption(new Option('--browse', "offer MCP-Hub-Lite's system tools, as $browse does").conflicts('smart'));

/** What follows `/mcp/`, from a name or a path such as `/mcp/%24smart/dev`. */
export function endpointOf(given = '', { smart, browse }: ModeOptions = {}): string {
  const path = given.replace(/^\/mcp(\/|$)/, '').replace(/^%24/, '$');
  // A URL would resolve these, and so reach a wider endpoint than was meant.
  if (/(^|\/)\.\.?(\/|$)/.test(path)) throw usageError(`"${given}" names no group or server.`);
  return [smart && '$smart', browse && '$browse', path].filter(Boolean).join('/');
}
