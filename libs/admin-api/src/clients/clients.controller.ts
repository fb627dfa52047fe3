import { Delete, Get, Query } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Operation, pageSchema, Ref, Resource, SignedIn } from '@toolway/rest';
import { clientSchema, clientsQuery, ClientsService, type ClientsQuery } from './clients.service.ts';

@Resource('clients', 'hub')
export class ClientsController {
  constructor(private readonly clients: ClientsService) {}

  @Get()
  @Operation({
    id: 'listClients',
    summary: 'List the clients that have a session',
    permission: 'observe',
    result: pageSchema(clientSchema, 'ClientPage'),
  })
  list(@Query({ schema: clientsQuery }) query: ClientsQuery) {
    return this.clients.list(query);
  }

  @Delete(':ref')
  @Operation({
    id: 'endClient',
    summary: "End a client's session; its key can open another",
    permission: 'operate',
    errors: ['not_found'],
  })
  end(@SignedIn() account: Account, @Ref() id: string) {
    return this.clients.end(account, id);
  }
}
