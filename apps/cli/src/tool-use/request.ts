import { membersOf, objectOf, oneLine, type JsonText, type Payload } from '@toolway/protocol';
import { usageError } from '../failure.ts';
import type { HubOptions } from '../hub/connect.ts';
import { isObject } from '../input/json-argument.ts';

/** The name under which MCP-Hub-Lite lists its system tools. */
export const SYSTEM = 'mcp-hub-lite';

export type Action = 'list-servers' | 'list-tools' | 'list-tags' | 'get-tool' | 'call-tool' | 'search-tools';

export interface ToolUseOptions extends HubOptions {
  server?: string;
  tool?: string;
  args?: Payload;
  tags?: Payload;
}

export interface ToolRequest {
  /** Nothing for the system tools. */
  readonly server: string | undefined;
  readonly tool: string | undefined;
  readonly args: JsonText;
  readonly tags: JsonText | undefined;
}

function textIn({ value }: Payload, key: string): string | undefined {
  const member = value[key];
  if (member === undefined || typeof member === 'string') return member;
  throw usageError(`"${key}" in --args must be a name.`);
}

/**
 * Without --tool, `--args` may hold `server` and `tool` too, and the arguments beside them or under `args`. With it,
 * every member is the tool's own, since a tool may well have an argument called `server` or `args`.
 */
export function requestOf({ server, tool, args = { value: {}, text: '{}' }, tags }: ToolUseOptions): ToolRequest {
  let text = oneLine(args.text).trim();
  if (tool === undefined) {
    server = textIn(args, 'server') ?? server;
    tool = textIn(args, 'tool');
    const members = membersOf(text);
    const beside = objectOf([...members].filter(([key]) => key !== 'server' && key !== 'tool'));
    text = (isObject(args.value.args) ? members.get('args') : undefined) ?? beside;
  }
  return {
    server: server && server !== SYSTEM ? server : undefined,
    tool,
    args: text,
    tags: tags && oneLine(tags.text),
  };
}
