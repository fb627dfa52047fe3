import { filledIn, mapTexts, serverFieldsSchema } from '@toolway/servers';
import type { Declarations, DeclaredServer, Entry } from '../declarations.ts';
import { REGISTER_REDIRECT } from '../dialects/identity/server-oauth.ts';
import type { Findings } from '../findings.ts';
import { withoutExamples } from '../inputs.ts';
import { directConnectionOf, isWrapper } from '../mcp-remote.ts';
import type { ImportRequest } from './import.schema.ts';

/** The servers of a text with the request's choices made, and its values filled in. */
export function completeServers(declared: Declarations, request: ImportRequest, findings: Findings): Declarations {
  const values = new Map(Object.entries(request.values));

  const complete = ({ name, place, value: server }: Entry<DeclaredServer>): DeclaredServer => {
    const direct = request.direct ? directConnectionOf(server.connection) : undefined;
    if (request.direct && !direct && isWrapper(server.connection)) {
      const cause =
        'its flags or variables, such as those for a proxy, certificates or a file to read, need the wrapper';
      findings.note(place, `"${name}" still goes through mcp-remote: ${cause}.`);
    }
    if (direct?.oauth?.clientId) {
      findings.note(place, `The OAuth client of "${name}" ${REGISTER_REDIRECT}`);
    }
    const stated =
      serverFieldsSchema.safeParse({ ...server, connection: direct }).data ?? serverFieldsSchema.parse(server);
    const isInUse = declared.isExport || stated.connection.literal;
    const { connection, instances } = mapTexts(isInUse ? stated : withoutExamples(stated), (text) =>
      filledIn(text, values),
    );
    return { ...server, connection, instances, ...(request.disabled && { enabled: false }) };
  };
  const entries = declared.servers.entries.map((entry) => ({ ...entry, value: complete(entry) }));
  return { ...declared, servers: { ...declared.servers, entries } };
}
