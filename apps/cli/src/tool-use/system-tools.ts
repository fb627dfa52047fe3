import type { SystemTool } from '@toolway/admin-api';
import { objectOf, toJsonText, type JsonText } from '@toolway/protocol';
import { CommandError, EXIT } from '../failure.ts';
import { apiPath, type HubClient } from '../hub/hub-client.ts';
import { isObject } from '../input/json-argument.ts';
import { withProgress } from '../output/progress.ts';

export interface ToolResult {
  /** As the server sent it. */
  readonly json: JsonText;
  readonly isError: boolean;
  /** Of its text blocks. */
  readonly text: string;
}

const loosely = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

export const listSystemTools = (hub: HubClient): Promise<SystemTool[]> => hub.list('catalog/system-tools');

/** `listTools` and `list-tools` find `list_tools` too. */
export async function systemToolNamed(hub: HubClient, name: string): Promise<SystemTool | undefined> {
  return (await listSystemTools(hub)).find((tool) => loosely(tool.name) === loosely(name));
}

/** It has no time limit here, since the hub has one for each call. */
export async function callSystemTool(hub: HubClient, name: string, args: JsonText, label = name): Promise<ToolResult> {
  const body = objectOf([
    ['name', toJsonText(name)],
    ['arguments', args],
  ]);
  const json = await withProgress(
    `Calling ${label}`,
    hub.text({ method: 'POST', path: apiPath('catalog/call-system-tool'), body }),
  );
  const { content, isError } = JSON.parse(json) as { content?: unknown; isError?: unknown };
  const blocks: unknown[] = Array.isArray(content) ? content : [];
  const texts = blocks.flatMap((block) => (isObject(block) && typeof block.text === 'string' ? block.text : []));
  return { json, isError: isError === true, text: texts.join('\n') };
}

/** The hub words its advice for an agent. The tests of `tool-use` hold these words to the hub's. */
const FOR_A_SHELL = [
  ['"requestOptions": {"tags": {…}}', '--tags'],
  ['Find it with search_tools.', 'Find it with `toolway tool-use search-tools`.'],
] as const;

export const isUnknownName = ({ text }: ToolResult): boolean => /^Error: Unknown (server|tool): "/.test(text);

export function failureIn(result: ToolResult): CommandError {
  const text = FOR_A_SHELL.reduce((said, [theirs, ours]) => said.replace(theirs, ours), result.text);
  const message = text.replace(/^Error: /, '') || 'The tool reported an error.';
  return new CommandError(message, isUnknownName(result) ? EXIT.notFound : EXIT.failed);
}

/** The answer of a system tool that gives JSON in one text block. */
export async function askSystemTool(hub: HubClient, name: string, args: JsonText): Promise<JsonText> {
  const result = await callSystemTool(hub, name, args);
  if (result.isError) throw failureIn(result);
  return result.text;
}
