import { Body, Delete, Get, Patch, Query } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { listQuery, Operation, pageSchema, Ref, Resource, SignedIn, type ListQuery } from '@toolway/rest';
import { labelSchema } from '@toolway/servers';
import { z } from 'zod';
import { TagsService } from './tags.service.ts';

const names = z.array(z.string());
const tagSchema = z.object({ name: z.string(), values: names, servers: names, groups: names }).meta({ id: 'Tag' });
const renameSchema = z.object({ name: labelSchema }).meta({ id: 'TagPatch' });

@Resource('tags', 'servers')
export class TagsController {
  constructor(private readonly tags: TagsService) {}

  @Get()
  @Operation({
    id: 'listTags',
    summary: 'List the tags in use',
    permission: 'observe',
    result: pageSchema(tagSchema, 'TagPage'),
  })
  list(@Query({ schema: listQuery('name') }) query: ListQuery) {
    return this.tags.list(query);
  }

  @Patch(':ref')
  @Operation({
    id: 'renameTag',
    summary: 'Rename a tag everywhere',
    permission: 'manage',
    result: tagSchema,
    errors: ['not_found', 'already_exists'],
  })
  rename(@SignedIn() account: Account, @Ref() ref: string, @Body({ schema: renameSchema }) { name }: { name: string }) {
    return this.tags.rename(account, ref, name);
  }

  @Delete(':ref')
  @Operation({
    id: 'deleteTag',
    summary: 'Take a tag off every server and instance',
    permission: 'manage',
    errors: ['not_found', 'in_use'],
  })
  delete(@SignedIn() account: Account, @Ref() ref: string) {
    return this.tags.delete(account, ref);
  }
}
