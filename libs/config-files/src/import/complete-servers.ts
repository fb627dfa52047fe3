import { filledIn, mapTexts, serverFieldsSchema, type Server } from '@toolway/servers';
import type { Declarations, DeclaredServer } from '../declarations.ts';
import { withoutExamples, withStoredValues } from '../inputs.ts';
import { directConnectionOf } from '../mcp-remote.ts';
import type { ImportRequest } from './import.schema.ts';

/** The servers of a text with the request's choices made, and as many of their inputs filled in as can be. */
export function completeServers(
  declared: Declarations,
  stored: readonly Server[],
  request: ImportRequest,
): Declarations {
  const values = new Map(Object.entries(request.values));
  const byName = new Map(stored.map((server) => [server.name, server]));

  const complete = (server: DeclaredServer): DeclaredServer => {
    const direct = request.direct ? directConnectionOf(server.connection) : undefined;
    const stated =
      serverFieldsSchema.safeParse({ ...server, connection: direct }).data ?? serverFieldsSchema.parse(server);
    const isInUse = declared.isExport || stated.connection.literal;
    const filled = mapTexts(isInUse ? stated : withoutExamples(stated), (text) => filledIn(text, values));
    const { connection, instances } = withStoredValues(filled, byName.get(server.name));
    return { ...server, connection, instances, ...(request.disabled && { enabled: false }) };
  };
  const entries = declared.servers.entries.map((entry) => ({ ...entry, value: complete(entry.value) }));
  return { ...declared, servers: { ...declared.servers, entries } };
}
