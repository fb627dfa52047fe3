import { Body, Delete, Get, Patch, Post, Put, Query } from '@nestjs/common';
import type { Account, ErrorCode } from '@toolway/access';
import type { JsonObject } from '@toolway/protocol';
import { Conditional, Conditions, Operation, Ref, Resource, SignedIn, type Preconditions } from '@toolway/rest';
import { READ_ERRORS, WRITE_ERRORS } from '../editing/schemas.ts';
import { UserEditor } from './user.editor.ts';
import {
  shownUserSchema as result,
  userFormSchema,
  userPageSchema,
  userPatchSchema,
  userPutSchema,
  usersQuery,
  type UsersQuery,
} from './user.schema.ts';

const errors: ErrorCode[] = [...WRITE_ERRORS, 'last_admin', 'too_many_requests'];

@Resource('users')
export class UsersController {
  constructor(private readonly users: UserEditor) {}

  @Get()
  @Operation({ id: 'listUsers', summary: 'List users', permission: 'audit', result: userPageSchema })
  list(@Query({ schema: usersQuery }) query: UsersQuery) {
    return this.users.list(query);
  }

  @Post()
  @Operation({ id: 'createUser', summary: 'Create a user', permission: 'manage', creates: 'always', result, errors })
  create(@SignedIn() account: Account, @Body({ schema: userFormSchema }) body: JsonObject) {
    return this.users.write(account, { verb: 'create', body });
  }

  @Get(':ref')
  @Operation({ id: 'getUser', summary: 'Read a user', permission: 'audit', result, errors: READ_ERRORS })
  get(@Ref() ref: string) {
    return this.users.get(ref);
  }

  @Put(':ref')
  @Conditional()
  @Operation({
    id: 'putUser',
    summary: 'Create or replace a user',
    permission: 'manage',
    creates: 'sometimes',
    result,
    errors,
  })
  put(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: userPutSchema }) body: JsonObject,
    @Conditions() conditions: Preconditions,
  ) {
    return this.users.write(account, { verb: 'put', ref, body, ...conditions });
  }

  @Patch(':ref')
  @Conditional()
  @Operation({
    id: 'updateUser',
    summary: 'Change or disable a user, or reset their password',
    permission: 'manage',
    result,
    errors,
  })
  patch(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: userPatchSchema }) body: JsonObject,
    @Conditions() conditions: Preconditions,
  ) {
    return this.users.write(account, { verb: 'patch', ref, body, ...conditions });
  }

  @Delete(':ref')
  @Conditional()
  @Operation({
    id: 'deleteUser',
    summary: 'Delete a user, with their keys and tokens',
    permission: 'manage',
    errors: ['not_found', 'last_admin', 'precondition_failed'],
  })
  delete(@SignedIn() account: Account, @Ref() ref: string, @Conditions() conditions: Preconditions) {
    return this.users.apply(account, { verb: 'delete', ref, ...conditions });
  }
}
