import { Body, Delete, Get, Patch, Post, Put, Query } from '@nestjs/common';
import type { Account } from '@toolway/access';
import type { JsonObject } from '@toolway/protocol';
import { Conditional, Conditions, Operation, Ref, Resource, SignedIn, type Preconditions } from '@toolway/rest';
import { DELETE_ERRORS, forceQuery, READ_ERRORS, WRITE_ERRORS as errors, type ForceQuery } from '../editing/schemas.ts';
import { GroupEstimator } from './group-estimator.ts';
import { GroupEditor } from './group.editor.ts';
import {
  shownGroupSchema as result,
  groupDraftSchema,
  groupEstimateSchema,
  groupFormSchema,
  groupPageSchema,
  groupPatchSchema,
  groupPutSchema,
  groupsQuery,
  type GroupDraft,
  type GroupsQuery,
} from './group.schema.ts';

@Resource('groups')
export class GroupsController {
  constructor(
    private readonly groups: GroupEditor,
    private readonly estimator: GroupEstimator,
  ) {}

  @Get()
  @Operation({ id: 'listGroups', summary: 'List groups', permission: 'observe', result: groupPageSchema })
  list(@Query({ schema: groupsQuery }) query: GroupsQuery) {
    return this.groups.list(query);
  }

  @Post()
  @Operation({ id: 'createGroup', summary: 'Create a group', permission: 'manage', creates: 'always', result, errors })
  create(@SignedIn() account: Account, @Body({ schema: groupFormSchema }) body: JsonObject) {
    return this.groups.write(account, { verb: 'create', body });
  }

  @Post('estimate')
  @Operation({
    id: 'estimateGroup',
    summary: 'Count the tools and estimate the tokens of a group that is not saved',
    permission: 'observe',
    result: groupEstimateSchema,
    readOnly: Object.keys(result.shape),
  })
  estimate(@Body({ schema: groupDraftSchema }) draft: GroupDraft) {
    return this.estimator.estimate(draft);
  }

  @Get(':ref')
  @Operation({ id: 'getGroup', summary: 'Read a group', permission: 'observe', result, errors: READ_ERRORS })
  get(@Ref() ref: string) {
    return this.groups.get(ref);
  }

  @Put(':ref')
  @Conditional()
  @Operation({
    id: 'putGroup',
    summary: 'Create or replace a group',
    permission: 'manage',
    creates: 'sometimes',
    result,
    errors,
  })
  put(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: groupPutSchema }) body: JsonObject,
    @Conditions() conditions: Preconditions,
  ) {
    return this.groups.write(account, { verb: 'put', ref, body, ...conditions });
  }

  @Patch(':ref')
  @Conditional()
  @Operation({ id: 'updateGroup', summary: 'Change or rename a group', permission: 'manage', result, errors })
  patch(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: groupPatchSchema }) body: JsonObject,
    @Conditions() conditions: Preconditions,
  ) {
    return this.groups.write(account, { verb: 'patch', ref, body, ...conditions });
  }

  @Delete(':ref')
  @Conditional()
  @Operation({ id: 'deleteGroup', summary: 'Delete a group', permission: 'manage', errors: DELETE_ERRORS })
  delete(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Query({ schema: forceQuery }) { force }: ForceQuery,
    @Conditions() conditions: Preconditions,
  ) {
    return this.groups.apply(account, { verb: 'delete', ref, force, ...conditions });
  }
}
