import { filledIn, mapTexts, serverFieldsSchema } from '@toolway/servers';
import type { Declarations, DeclaredServer } from '../declarations.ts';
import { withoutExamples } from '../inputs.ts';
import { directConnectionOf } from '../mcp-remote.ts';
import type { ImportRequest } from './import.schema.ts';

/** The servers of a text with the request's choices made, and its values filled in. */
export function completeServers(declared: Declarations, request: ImportRequest): Declarations {
  const values = new Map(Object.entries(request.values));

  const complete = (server: DeclaredServer): DeclaredServer => {
    const direct = request.direct ? directConnectionOf(server.connection) : undefined;
    const stated =
      serverFieldsSchema.safeParse({ ...server, connection: direct }).data ?? serverFieldsSchema.parse(server);
    const isInUse = declared.isExport || stated.connection.literal;
    const { connection, instances } = mapTexts(isInUse ? stated : withoutExamples(stated), (text) =>
      filledIn(text, values),
    );
    return { ...server, connection, instances, ...(request.disabled && { enabled: false }) };
  };
  const entries = declared.servers.entries.map((entry) => ({ ...entry, value: complete(entry.value) }));
  return { ...declared, servers: { ...declared.servers, entries } };
}
