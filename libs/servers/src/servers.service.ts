import { Injectable } from '@nestjs/common';
import { ChangesService, DefinitionStore, MASK, type Tracked } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import type { Connection } from './connection.schema.ts';
import { ServerEntity } from './server.entity.ts';
import { serverSchema, type Server, type ServerInput } from './server.schema.ts';

const maskValues = (record: object): object => Object.fromEntries(Object.keys(record).map((key) => [key, MASK]));

function maskConnection(connection: Connection): object {
  if (connection.type !== 'stdio') return { ...connection, url: MASK, headers: maskValues(connection.headers) };
  // A whole command line, pasted as the command, may hold a secret too.
  const command = connection.command.replace(/\s.*/s, ` ${MASK}`);
  return { ...connection, command, args: connection.args.map(() => MASK), env: maskValues(connection.env) };
}

@Injectable()
export class ServersService extends DefinitionStore<Server, ServerInput, ServerEntity> {
  private readonly tracked: Tracked<readonly Server[]>;

  constructor(changes: ChangesService, secrets: Secrets) {
    super({
      noun: 'server',
      schema: serverSchema,
      entity: ServerEntity,
      unique: { field: 'name', noun: 'name' },
      nameOf: (server) => server.name,
      toRow: (server) => ({ ...server, connection: secrets.seal(JSON.stringify(server.connection)) }),
      fromRow: ({ connection, ...rest }) => ({
        ...rest,
        connection: JSON.parse(secrets.open(connection)) as Connection,
      }),
      masked: (server) => ({ ...server, connection: maskConnection(server.connection) }),
    });
    this.tracked = changes.track<readonly Server[]>([], async (manager) =>
      (await this.list(manager)).sort((a, b) => (a.name < b.name ? -1 : 1)),
    );
  }

  /** In order of name. */
  get current(): readonly Server[] {
    return this.tracked.current;
  }
}
