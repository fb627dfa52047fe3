import { Get, Query, Req } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Operation, Resource, SignedIn } from '@toolway/rest';
import type { FastifyRequest } from 'fastify';
import { ENDPOINT_ERRORS } from '../catalog/viewer.ts';
import {
  endpointPageSchema,
  endpointsQuery,
  snippetPageSchema,
  snippetsQuery,
  type EndpointsQuery,
  type SnippetsQuery,
} from './endpoint.schema.ts';
import { EndpointsService } from './endpoints.service.ts';

@Resource('endpoints', 'catalog')
export class EndpointsController {
  constructor(private readonly endpoints: EndpointsService) {}

  @Get()
  @Operation({
    id: 'listEndpoints',
    summary: 'List the addresses that clients can connect to',
    permission: 'self',
    result: endpointPageSchema,
  })
  list(
    @SignedIn() account: Account,
    @Query({ schema: endpointsQuery }) query: EndpointsQuery,
    @Req() request: FastifyRequest,
  ) {
    return this.endpoints.list(account, query, request);
  }

  @Get('snippets')
  @Operation({
    id: 'listSnippets',
    summary: "An endpoint as each client's config file wants it",
    permission: 'self',
    result: snippetPageSchema,
    errors: ENDPOINT_ERRORS,
  })
  snippets(@Query({ schema: snippetsQuery }) query: SnippetsQuery, @Req() request: FastifyRequest) {
    return this.endpoints.snippets(query, request);
  }
}
