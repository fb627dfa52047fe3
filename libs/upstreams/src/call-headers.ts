import {
  encodeHeader,
  membersOf,
  mirroredValue,
  mirrorsOf,
  MODERN_REVISION,
  NAME_FIELDS,
  parseJson,
  type Caller,
  type JsonText,
  type RequestOptions,
} from '@toolway/protocol';

export const VIA_HEADER = 'x-toolway-via';

type Headers = Record<string, string>;

/** The headers of a client's request that go on with it. */
export function relayedHeaders(
  { headers }: Caller,
  passthrough: readonly string[],
  hub: { id: string; credentialHeader: () => string },
): Headers {
  const relayed: Headers = {};
  const via = headers[VIA_HEADER];
  if (via) relayed[VIA_HEADER] = `${String(via)},${hub.id}`;
  for (const name of passthrough) {
    const value = Object.hasOwn(headers, name) ? headers[name] : undefined;
    if (value !== undefined && name !== hub.credentialHeader().toLowerCase()) relayed[name] = String(value);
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
