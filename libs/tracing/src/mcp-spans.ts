// Names and attributes from OpenTelemetry's semantic conventions for MCP.
import { RpcCode, type Reply } from '@toolway/protocol';
import type { Attributes, Ending } from './tracer.ts';

/** The request could not be served as it was, which is no failure of its receiver. */
const SENDERS_FAULTS = new Set<unknown>([
  RpcCode.ParseError,
  RpcCode.InvalidRequest,
  RpcCode.MethodNotFound,
  RpcCode.InvalidParams,
  RpcCode.ResourceNotFound,
]);

/** The name and attributes of a request's span. `item` is the name of its tool or prompt, or its resource's URI. */
export function attributesOf(method: string, item: string | undefined): [name: string, attributes: Attributes] {
  const name = item === undefined ? method : `${method} ${item}`;
  const shared = { 'mcp.method.name': method };
  if (method === 'prompts/get') return [name, { ...shared, 'gen_ai.prompt.name': item }];
  if (method === 'resources/read') return [method, { ...shared, 'mcp.resource.uri': item }];
  if (method !== 'tools/call') return [method, shared];
  return [name, { ...shared, 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': item }];
}

/** For the span of a request that the hub has sent. */
export function endingOf({ kind, value }: Reply): Ending {
  if (kind === 'result') return { errorType: value.isError === true ? 'tool_error' : undefined };
  const code = typeof value.code === 'number' ? String(value.code) : '_OTHER';
  return { errorType: code, attributes: { 'rpc.response.status_code': code } };
}

/** For the span of a request that the hub has answered. What a client has made up is kept out of its name. */
export function endingOfRequest(method: string, reply: Reply): Ending {
  const ending = endingOf(reply);
  if (reply.kind === 'result' || !SENDERS_FAULTS.has(reply.value.code)) return ending;
  return { ...ending, errorType: undefined, name: reply.value.code === RpcCode.MethodNotFound ? '_OTHER' : method };
}
