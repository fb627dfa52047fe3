import { Body, Delete, Get, Post, Query, Req } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Operation, Ref, Resource, SignedIn, type ListQuery } from '@toolway/rest';
import type { FastifyRequest } from 'fastify';
import {
  clientFormSchema,
  clientPageSchema,
  clientsQuery,
  shownClientSchema,
  type ClientForm,
} from './client.schema.ts';
import { OAuthClientsService } from './clients.service.ts';

@Resource('oauth-clients')
export class OAuthClientsController {
  constructor(private readonly clients: OAuthClientsService) {}

  @Get()
  @Operation({
    id: 'listOAuthClients',
    summary: 'List the clients that are registered with the hub',
    permission: 'audit',
    result: clientPageSchema,
  })
  list(@Query({ schema: clientsQuery }) query: ListQuery) {
    return this.clients.list(query);
  }

  @Post()
  @Operation({
    id: 'createOAuthClient',
    summary: 'Register a client, whose secret is shown once',
    permission: 'manage',
    creates: 'always',
    result: shownClientSchema,
  })
  create(
    @SignedIn() account: Account,
    @Body({ schema: clientFormSchema }) form: ClientForm,
    @Req() request: FastifyRequest,
  ) {
    return this.clients.create(account, form, request);
  }

  @Delete(':ref')
  @Operation({
    id: 'deleteOAuthClient',
    summary: 'Delete a client, and revoke its authorizations',
    permission: 'manage',
    errors: ['not_found'],
  })
  delete(@SignedIn() account: Account, @Ref() id: string) {
    return this.clients.delete(account, id);
  }
}
