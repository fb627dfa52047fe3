import { Body, Get, Post } from '@nestjs/common';
import type { Account } from '@toolway/access';
import type { JsonObject } from '@toolway/protocol';
import { Operation, Resource, SignedIn } from '@toolway/rest';
import { indexStatusSchema as result, providerTestSchema, SearchIndexService } from './search-index.service.ts';
import { settingsPatchSchema } from './settings.schema.ts';

@Resource('embeddings', 'settings')
export class SearchIndexController {
  constructor(private readonly index: SearchIndexService) {}

  @Get()
  @Operation({
    id: 'getIndexStatus',
    summary: 'Read the embedding provider and its progress',
    permission: 'observe',
    result,
  })
  status() {
    return this.index.status();
  }

  @Post('test')
  @Operation({
    id: 'testEmbeddings',
    summary: 'Try the provider that these settings would choose, without saving them',
    permission: 'manage',
    result: providerTestSchema,
  })
  test(@SignedIn() account: Account, @Body({ schema: settingsPatchSchema }) patch: JsonObject) {
    return this.index.test(account, patch);
  }

  @Post('reindex')
  @Operation({
    id: 'reindexEmbeddings',
    summary: "Drop the model's vectors and embed every tool again",
    permission: 'manage',
    result,
    errors: ['wrong_state'],
  })
  reindex(@SignedIn() account: Account) {
    return this.index.reindex(account);
  }
}
