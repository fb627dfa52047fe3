import { Delete, Get, Query } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Operation, Ref, Resource, SignedIn } from '@toolway/rest';
import { authorizationPageSchema, authorizationsQuery, type AuthorizationsQuery } from './authorization.schema.ts';
import { AuthorizationsService } from './authorizations.service.ts';

/** Admins and auditors see every authorization, and others their own. Only admins revoke another's. */
@Resource('authorizations')
export class AuthorizationsController {
  constructor(private readonly authorizations: AuthorizationsService) {}

  @Get()
  @Operation({
    id: 'listAuthorizations',
    summary: 'List the clients that users have authorized',
    permission: 'self',
    result: authorizationPageSchema,
  })
  list(@SignedIn() account: Account, @Query({ schema: authorizationsQuery }) query: AuthorizationsQuery) {
    return this.authorizations.list(account, query);
  }

  @Delete(':ref')
  @Operation({
    id: 'revokeAuthorization',
    summary: 'Revoke an authorization, with all its tokens',
    permission: 'self',
    errors: ['not_found'],
  })
  revoke(@SignedIn() account: Account, @Ref() id: string) {
    return this.authorizations.revoke(account, id);
  }
}
