import type { ShownEntry } from '@toolway/admin-api';
import { objectOf, toJsonText, withMembers, type JsonObject, type JsonText } from '@toolway/protocol';
import { usageError } from '../failure.ts';
import { connect } from '../hub/connect.ts';
import type { HubClient } from '../hub/hub-client.ts';
import { indentJson } from '../output/indent-json.ts';
import { printableJson, printRendered } from '../output/terminal.ts';
import { requestOf, SYSTEM, type Action, type ToolRequest, type ToolUseOptions } from './request.ts';
import {
  askSystemTool,
  callSystemTool,
  failureIn,
  isUnknownName,
  listSystemTools,
  systemToolNamed,
} from './system-tools.ts';

const printAnswer = (json: JsonText): void => printRendered(printableJson(indentJson(json)));

function toolIn({ tool }: ToolRequest): string {
  if (!tool) throw usageError('Name the tool with --tool.');
  return tool;
}

async function listTools(hub: HubClient, serverName: string | undefined): Promise<JsonText> {
  if (serverName !== undefined) return askSystemTool(hub, 'list_tools', toJsonText({ serverName }));
  const tools = (await listSystemTools(hub)).map(({ name, description }) => ({
    name,
    description,
    serverName: SYSTEM,
  }));
  return toJsonText({ serverName: SYSTEM, tools });
}

async function toolsOfEveryServer(hub: HubClient): Promise<JsonText> {
  const entries = await hub.list<ShownEntry>('catalog', { sort: 'server' });
  return toJsonText({
    tools: entries.map(({ ownName, description, server }) => ({ name: ownName, description, serverName: server })),
  });
}

/** With no server, a name that is no system tool's is looked for among all servers. */
async function getTool(hub: HubClient, serverName: string | undefined, toolName: string): Promise<JsonText> {
  const own = serverName === undefined ? await systemToolNamed(hub, toolName) : undefined;
  return own
    ? toJsonText({ ...own, serverName: SYSTEM })
    : askSystemTool(hub, 'get_tool', toJsonText({ serverName, toolName }));
}

function search(hub: HubClient, { args }: ToolRequest, given: string | undefined): Promise<JsonText> {
  const { query, q, limit } = JSON.parse(args) as JsonObject;
  const text = given ?? query ?? q;
  if (typeof text !== 'string' || !text.trim())
    throw usageError('Say what to look for: toolway tool-use search-tools "read a file"');
  return askSystemTool(hub, 'search_tools', toJsonText({ query: text, limit }));
}

/** A tool's result is printed even if it is an error, since it may say more than its text. */
async function relay(hub: HubClient, call: JsonText, tags: JsonText | undefined, label: string): Promise<JsonText> {
  const args = tags ? withMembers(call, { requestOptions: objectOf([['tags', tags]]) }) : call;
  const result = await callSystemTool(hub, 'call_tool', args, label);
  if (!result.isError) return result.json;
  if (!isUnknownName(result)) printAnswer(result.json);
  throw failureIn(result);
}

async function callTool(hub: HubClient, request: ToolRequest): Promise<JsonText> {
  const { server, args, tags } = request;
  const tool = toolIn(request);
  const own = server === undefined ? (await systemToolNamed(hub, tool))?.name : undefined;
  if (own === undefined) {
    const call = withMembers(toJsonText({ serverName: server, toolName: tool }), { toolArgs: args });
    return relay(hub, call, tags, tool);
  }
  if (own === 'call_tool') return relay(hub, args, tags, own);

  const { serverName, toolName } = JSON.parse(args) as JsonObject;
  if (own === 'list_tools' && serverName === undefined) return toolsOfEveryServer(hub);
  if (own === 'list_tools' && serverName === SYSTEM) return listTools(hub, undefined);
  if (own === 'get_tool' && typeof toolName === 'string' && (serverName ?? SYSTEM) === SYSTEM) {
    return getTool(hub, undefined, toolName);
  }
  return askSystemTool(hub, own, args);
}

const ACTIONS: Record<Action, (hub: HubClient, request: ToolRequest, query?: string) => Promise<JsonText>> = {
  'list-servers': (hub) => askSystemTool(hub, 'list_servers', '{}'),
  'list-tools': (hub, { server }) => listTools(hub, server),
  'list-tags': (hub, { server: serverName }) =>
    serverName === undefined
      ? Promise.resolve(toJsonText({ serverName: SYSTEM, instances: [] }))
      : askSystemTool(hub, 'list_tags', toJsonText({ serverName })),
  'get-tool': (hub, request) => getTool(hub, request.server, toolIn(request)),
  'call-tool': callTool,
  'search-tools': search,
};

export async function useTool(action: Action, options: ToolUseOptions, query: string | undefined): Promise<void> {
  if (query !== undefined && action !== 'search-tools') {
    throw usageError(`${action} takes no "${query}". Name a server with --server, and a tool with --tool.`);
  }
  const request = requestOf(options);
  printAnswer(await ACTIONS[action](await connect(options), request, query));
}
