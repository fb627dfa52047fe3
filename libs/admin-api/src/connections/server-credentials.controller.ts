import { Body, Delete, Get, Post, Query, Req } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Operation, Ref, Resource, SignedIn, type ListQuery } from '@toolway/rest';
import type { FastifyRequest } from 'fastify';
import { READ_ERRORS as errors } from '../editing/schemas.ts';
import {
  connectedUserPageSchema,
  connectedUsersQuery,
  serverSignInSchema,
  signInPageSchema,
  signInRequestSchema,
  type SignInRequest,
} from './connection.schema.ts';
import { SIGN_IN_ERRORS } from './connections.controller.ts';
import { ServerCredentialsService } from './server-credentials.service.ts';

@Resource('servers')
export class ServerCredentialsController {
  constructor(private readonly credentials: ServerCredentialsService) {}

  @Get(':ref/sign-in')
  @Operation({
    id: 'getServerSignIn',
    summary: 'Is the hub signed in to a server?',
    permission: 'observe',
    result: serverSignInSchema,
    errors,
  })
  signIn(@Ref() ref: string, @Req() request: FastifyRequest) {
    return this.credentials.signIn(ref, request);
  }

  @Post(':ref/sign-in')
  @Operation({
    id: 'startServerSignIn',
    summary: "Begin the hub's sign-in at a server, for all who use it",
    permission: 'manage',
    result: signInPageSchema,
    errors: SIGN_IN_ERRORS,
  })
  beginSignIn(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: signInRequestSchema }) body: SignInRequest,
    @Req() request: FastifyRequest,
  ) {
    return this.credentials.beginSignIn(account, ref, body, request);
  }

  @Delete(':ref/sign-in')
  @Operation({ id: 'deleteServerSignIn', summary: 'Sign the hub out of a server', permission: 'manage', errors })
  signOut(@SignedIn() account: Account, @Ref() ref: string) {
    return this.credentials.signOut(account, ref);
  }

  @Get(':ref/connections')
  @Operation({
    id: 'listConnectedUsers',
    summary: 'List the users who have a credential for a server',
    permission: 'audit',
    result: connectedUserPageSchema,
    errors,
  })
  users(@Ref() ref: string, @Query({ schema: connectedUsersQuery }) query: ListQuery) {
    return this.credentials.users(ref, query);
  }

  @Delete(':ref/connections/:user')
  @Operation({ id: 'disconnectUser', summary: "Remove a user's credential for a server", permission: 'manage', errors })
  disconnectUser(@SignedIn() account: Account, @Ref() ref: string, @Ref('user') user: string) {
    return this.credentials.disconnectUser(account, ref, user);
  }
}
