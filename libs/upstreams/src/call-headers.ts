import {
  encodeHeader,
  membersOf,
  mirroredValue,
  mirrorsOf,
  MODERN_REVISION,
  NAME_FIELDS,
  parseJson,
  VIA_HEADER,
  type Caller,
  type JsonText,
  type RequestOptions,
} from '@toolway/protocol';
import type { Hub } from './upstream.ts';

/** Headers of one hop, of the message's own framing, or of MCP; and cookies, which a browser meant for the hub. */
const NEVER_PASSED =
  /^(?:host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|accept|accept-encoding|cookie|last-event-id|(?:content|proxy|mcp|x-toolway)-.*)$/;

/** Takes a name in lower case. */
export const mayPass = (name: string, hub: Hub): boolean =>
  !NEVER_PASSED.test(name) && name !== hub.credentialHeader().toLowerCase();

type Headers = Record<string, string>;

/** The headers of a client's request that go on with it. */
export function relayedHeaders({ headers }: Caller, passthrough: readonly string[], hub: Hub): Headers {
  const relayed: Headers = {};
  const via = headers[VIA_HEADER];
  if (via) relayed[VIA_HEADER] = `${String(via)},${hub.id}`;
  for (const name of passthrough) {
    const value = Object.hasOwn(headers, name) ? headers[name] : undefined;
    if (value !== undefined && mayPass(name, hub)) relayed[name] = String(value);
  }
  return relayed;
}

/** The headers in which a modern request repeats its body. */
export function mirroredHeaders(method: string, params: JsonText, { caller, inputSchema }: RequestOptions): Headers {
  const headers: Headers = { 'mcp-protocol-version': MODERN_REVISION, 'mcp-method': method };
  const mirrors = inputSchema && mirrorsOf(inputSchema).mirrors;
  for (const name in caller?.headers) {
    if (name.startsWith('mcp-param-') && !mirrors?.has(name)) headers[name] = String(caller.headers[name]);
  }
  const field = NAME_FIELDS.get(method);
  if (!field) return headers;

  const members = membersOf(params);
  const name = parseJson(members.get(field) ?? 'null');
  if (typeof name === 'string') headers['mcp-name'] = encodeHeader(name);
  if (!mirrors?.size) return headers;
  const args = parseJson(members.get('arguments') ?? 'null');
  for (const [header, path] of mirrors) {
    const value = mirroredValue(args, path);
    if (value !== undefined) headers[header] = encodeHeader(String(value));
  }
  return headers;
}
