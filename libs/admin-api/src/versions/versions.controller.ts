import { Body, Get, Post, Query } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Operation, Ref, Resource, SignedIn } from '@toolway/rest';
import { READ_ERRORS as errors } from '../editing/schemas.ts';
import {
  decisionSchema,
  versionDetailSchema,
  versionPageSchema,
  versionsQuery,
  type VersionsQuery,
} from './version.schema.ts';
import { VersionsService } from './versions.service.ts';

@Resource('versions')
export class VersionsController {
  constructor(private readonly versions: VersionsService) {}

  @Get()
  @Operation({
    id: 'listVersions',
    summary: "List the wordings of servers' tools, prompts and instructions",
    permission: 'observe',
    result: versionPageSchema,
    errors,
  })
  list(@Query({ schema: versionsQuery }) query: VersionsQuery) {
    return this.versions.list(query);
  }

  @Post('approve')
  @Operation({ id: 'approveVersions', summary: 'Let these wordings reach clients', permission: 'manage', errors })
  approve(@SignedIn() account: Account, @Body({ schema: decisionSchema }) { ids }: { ids: string[] }) {
    return this.versions.decide(account, 'approved', ids);
  }

  @Post('reject')
  @Operation({
    id: 'rejectVersions',
    summary: 'Keep these wordings from clients, whatever the policy',
    permission: 'manage',
    errors,
  })
  reject(@SignedIn() account: Account, @Body({ schema: decisionSchema }) { ids }: { ids: string[] }) {
    return this.versions.decide(account, 'rejected', ids);
  }

  @Get(':ref')
  @Operation({
    id: 'getVersion',
    summary: 'Read a wording, with what it changes',
    permission: 'observe',
    result: versionDetailSchema,
    errors,
  })
  get(@Ref() id: string) {
    return this.versions.get(id);
  }
}
