import { Injectable } from '@nestjs/common';
import { ChangesService, DefinitionStore, type Tracked } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import { behind, WHOLLY } from './hidden-secrets.ts';
import { ServerEntity } from './server.entity.ts';
import { serverSchema, type Server, type ServerInput } from './server.schema.ts';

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
      toRow: ({ connection, instances, perUser = null, ...rest }) =>
        Object.assign(new ServerEntity(), rest, {
          perUser,
          connection: secrets.seal(JSON.stringify(connection)),
          instances: secrets.seal(JSON.stringify(instances)),
        }),
      fromRow: ({ connection, instances, perUser, ...rest }) => ({
        ...rest,
        ...(perUser && { perUser }),
        connection: JSON.parse(secrets.open(connection)) as Server['connection'],
        instances: JSON.parse(secrets.open(instances)) as Server['instances'],
      }),
      masked: (server) => behind(WHOLLY, server),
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
