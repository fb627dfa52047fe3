import { decodeHeader, mirroredValue, mirrorsOf, RpcCode, RpcError, type JsonObject } from '@toolway/protocol';
import type { Context } from './context.ts';

const DECIMAL = /^-?\d+(\.\d+)?$/;

/** Throws unless a modern call's `Mcp-Param-*` headers say what its arguments do. */
export function checkMirrors({ headers }: Context, inputSchema: JsonObject, args: unknown): void {
  for (const [name, path] of mirrorsOf(inputSchema).mirrors) {
    const value = mirroredValue(args, path);
    const header = headers[name];
    if (value === undefined && header === undefined) continue;
    const said = header === undefined ? undefined : decodeHeader(String(header));
    const isSameNumber = typeof value === 'number' && DECIMAL.test(said ?? '') && Number(said) === value;
    if (value !== undefined && (isSameNumber || said === String(value))) continue;
    throw new RpcError(RpcCode.HeaderMismatch, `The header ${name} must mirror the argument "${path.join('.')}".`);
  }
}
