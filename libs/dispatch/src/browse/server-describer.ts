import { Injectable } from '@nestjs/common';
import type { Principal } from '@toolway/access';
import { ChangesService } from '@toolway/changes';
import { ServersService, type Server } from '@toolway/servers';
import { invalidParams } from '../errors.ts';

/** What `update_server_description` does. */
@Injectable()
export class ServerDescriber {
  constructor(
    private readonly changes: ChangesService,
    private readonly servers: ServersService,
  ) {}

  async describe(principal: Principal, { id, name }: Server, description: string): Promise<void> {
    if (!principal.user?.isAdmin) {
      throw invalidParams('Other agents read this description, so only a key that an admin owns may change it.');
    }
    await this.changes.write({ kind: principal.kind, name: principal.name }, async (change) => {
      const server = (await this.servers.list(change.manager)).find((stored) => stored.id === id);
      if (!server) throw invalidParams(`The server "${name}" has been removed.`);
      await this.servers.save(change, [{ ...server, description }]);
    });
  }
}
