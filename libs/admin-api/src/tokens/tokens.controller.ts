import { Body, Delete, Get, Post, Query } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Operation, Ref, Resource, SignedIn } from '@toolway/rest';
import {
  shownTokenSchema,
  tokenFormSchema,
  tokenPageSchema,
  tokensQuery,
  type TokenForm,
  type TokensQuery,
} from './token.schema.ts';
import { TokensService } from './tokens.service.ts';

/** Admins and auditors see every token, and others their own. Only admins make or delete another's. */
@Resource('tokens')
export class TokensController {
  constructor(private readonly tokens: TokensService) {}

  @Get()
  @Operation({ id: 'listTokens', summary: 'List API tokens', permission: 'self', result: tokenPageSchema })
  list(@SignedIn() account: Account, @Query({ schema: tokensQuery }) query: TokensQuery) {
    return this.tokens.list(account, query);
  }

  @Post()
  @Operation({
    id: 'createToken',
    summary: 'Create an API token, which is shown once',
    permission: 'self',
    creates: 'always',
    result: shownTokenSchema,
    errors: ['already_exists'],
  })
  create(@SignedIn() account: Account, @Body({ schema: tokenFormSchema }) form: TokenForm) {
    return this.tokens.create(account, form);
  }

  @Delete(':ref')
  @Operation({
    id: 'revokeToken',
    summary: 'Revoke an API token',
    permission: 'self',
    errors: ['not_found', 'ambiguous_name'],
  })
  delete(@SignedIn() account: Account, @Ref() ref: string) {
    return this.tokens.delete(account, ref);
  }
}
