import { Body, Delete, Get, Patch, Post, Query, Req } from '@nestjs/common';
import type { Account, ErrorCode } from '@toolway/access';
import { Operation, Ref, Resource, SignedIn, type ListQuery } from '@toolway/rest';
import type { FastifyRequest } from 'fastify';
import {
  callbackSchema,
  connectionPageSchema,
  connectionsQuery,
  shownConnectionSchema as result,
  signInPageSchema,
  valuesSchema,
  type GivenValues,
} from './connection.schema.ts';
import { ConnectionsService } from './connections.service.ts';

const errors: ErrorCode[] = ['not_found'];
export const SIGN_IN_ERRORS: ErrorCode[] = [...errors, 'wrong_state', 'provider_failed', 'too_many_requests'];

/** Each user's own, named by their server. */
@Resource('connections')
export class ConnectionsController {
  constructor(private readonly connections: ConnectionsService) {}

  @Get()
  @Operation({
    id: 'listConnections',
    summary: 'List the servers that take my own credential',
    permission: 'use',
    result: connectionPageSchema,
  })
  list(@SignedIn() account: Account, @Query({ schema: connectionsQuery }) query: ListQuery) {
    return this.connections.list(account, query);
  }

  @Post('callback')
  @Operation({
    id: 'finishConnectionSignIn',
    summary: 'Finish my sign-in at a server',
    permission: 'use',
    result,
    errors: [...errors, 'callback_refused', 'wrong_state'],
  })
  finishSignIn(@SignedIn() account: Account, @Body({ schema: callbackSchema }) { query }: { query: string }) {
    return this.connections.finishSignIn(account, query);
  }

  @Get(':ref')
  @Operation({ id: 'getConnection', summary: 'Read my connection to a server', permission: 'use', result, errors })
  get(@SignedIn() account: Account, @Ref() ref: string) {
    return this.connections.get(account, ref);
  }

  @Patch(':ref/values')
  @Operation({
    id: 'updateConnectionValues',
    summary: 'Fill in my values for a server',
    permission: 'use',
    result,
    errors: [...errors, 'too_many_requests'],
  })
  setValues(@SignedIn() account: Account, @Ref() ref: string, @Body({ schema: valuesSchema }) values: GivenValues) {
    return this.connections.setValues(account, ref, values);
  }

  @Post(':ref/sign-in')
  @Operation({
    id: 'startConnectionSignIn',
    summary: 'Begin my sign-in at a server',
    permission: 'use',
    result: signInPageSchema,
    errors: SIGN_IN_ERRORS,
  })
  beginSignIn(@SignedIn() account: Account, @Ref() ref: string, @Req() request: FastifyRequest) {
    return this.connections.beginSignIn(account, ref, request);
  }

  @Delete(':ref')
  @Operation({ id: 'deleteConnection', summary: 'Remove my credential for a server', permission: 'use', errors })
  disconnect(@SignedIn() account: Account, @Ref() ref: string) {
    return this.connections.disconnect(account, ref);
  }
}
