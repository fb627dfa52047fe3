import {
  encodeHeader,
  isJsonObject,
  Meta,
  mirroredValue,
  mirrorsOf,
  NAME_FIELDS,
  type JsonObject,
  type Mirrors,
  type Notification,
  type Request,
} from '@toolway/protocol';

/** The revision that a message of the modern era names for itself. */
export function ownRevision({ params }: Request | Notification): string | undefined {
  const meta = params.value._meta;
  const revision = isJsonObject(meta) ? meta[Meta.revision] : undefined;
  return typeof revision === 'string' ? revision : undefined;
}

/** The headers that the modern era wants over HTTP, and that a client on stdio knows nothing of. */
export class ModernHeaders {
  /** Of the tools that have any. */
  private readonly mirrors = new Map<unknown, Mirrors>();

  /** Takes a result of `tools/list`, whose schemas say which arguments go into headers. */
  learn({ tools }: JsonObject): void {
    for (const tool of Array.isArray(tools) ? (tools as unknown[]) : []) {
      if (!isJsonObject(tool) || !isJsonObject(tool.inputSchema)) continue;
      const { mirrors } = mirrorsOf(tool.inputSchema);
      if (mirrors.size > 0) this.mirrors.set(tool.name, mirrors);
      else this.mirrors.delete(tool.name);
    }
  }

  of({ method, params: { value } }: Request | Notification, revision: string): Record<string, string> {
    const headers: Record<string, string> = {
      'mcp-protocol-version': encodeHeader(revision),
      'mcp-method': encodeHeader(method),
    };
    const name = value[NAME_FIELDS.get(method) ?? ''];
    if (typeof name === 'string') headers['mcp-name'] = encodeHeader(name);
    for (const [header, path] of (method === 'tools/call' ? this.mirrors.get(name) : undefined) ?? []) {
      const argument = mirroredValue(value.arguments, path);
      if (argument !== undefined) headers[header] = encodeHeader(String(argument));
    }
    return headers;
  }
}
