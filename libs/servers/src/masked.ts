import { MASK } from '@toolway/changes';
import type { Connection, Program } from './connection.schema.ts';
import type { InstanceDefinition } from './instance.schema.ts';
import type { Server } from './server.schema.ts';

const maskValues = (record: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.keys(record).map((key) => [key, MASK]));

const maskProgram = <Given extends Program>(program: Given): Given => ({
  ...program,
  // A whole command line, pasted as the command, may hold a secret too.
  command: program.command.replace(/\s.*/s, ` ${MASK}`),
  args: program.args.map(() => MASK),
  env: maskValues(program.env),
});

function maskConnection(connection: Connection): Connection {
  if (connection.type === 'stdio') return maskProgram(connection);
  const { headers, managedProcess } = connection;
  return {
    ...connection,
    url: MASK,
    headers: maskValues(headers),
    ...(managedProcess && { managedProcess: maskProgram(managedProcess) }),
  };
}

const maskInstance = (instance: InstanceDefinition): InstanceDefinition => ({
  ...instance,
  args: instance.args.map(() => MASK),
  env: maskValues(instance.env),
  headers: maskValues(instance.headers),
  ...(instance.url !== undefined && { url: MASK }),
});

/** A definition with no value that may be a secret. */
export const masked = (server: Server): Server => ({
  ...server,
  connection: maskConnection(server.connection),
  instances: server.instances.map(maskInstance),
});
