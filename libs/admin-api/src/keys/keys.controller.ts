import { Body, Delete, Get, Patch, Post, Put, Query } from '@nestjs/common';
import type { Account, ErrorCode } from '@toolway/access';
import type { JsonObject } from '@toolway/protocol';
import { Conditional, Conditions, Operation, Ref, Resource, SignedIn, type Preconditions } from '@toolway/rest';
import { WRITE_ERRORS } from '../editing/schemas.ts';
import { KeyEditor } from './key.editor.ts';
import {
  keyFormSchema,
  keyPageSchema,
  keyPatchSchema,
  keyPutSchema,
  keysQuery,
  rotationSchema,
  shownKeySchema as result,
  type KeysQuery,
  type Rotation,
} from './key.schema.ts';

const errors: ErrorCode[] = [...WRITE_ERRORS, 'ambiguous_name'];

/** Admins and auditors see every key, and others their own. Only admins change another's. */
@Resource('keys')
export class KeysController {
  constructor(private readonly keys: KeyEditor) {}

  @Get()
  @Operation({ id: 'listKeys', summary: 'List MCP keys', permission: 'self', result: keyPageSchema })
  list(@SignedIn() account: Account, @Query({ schema: keysQuery }) query: KeysQuery) {
    return this.keys.list(account, query);
  }

  @Post()
  @Operation({
    id: 'createKey',
    summary: 'Create a key, whose token is shown once',
    permission: 'use',
    creates: 'always',
    result,
    errors,
  })
  create(@SignedIn() account: Account, @Body({ schema: keyFormSchema }) body: JsonObject) {
    return this.keys.write(account, { verb: 'create', body });
  }

  @Get(':ref')
  @Operation({
    id: 'getKey',
    summary: 'Read a key',
    permission: 'self',
    result,
    errors: ['not_found', 'ambiguous_name'],
  })
  get(@SignedIn() account: Account, @Ref() ref: string) {
    return this.keys.get(account, ref);
  }

  @Put(':ref')
  @Conditional()
  @Operation({
    id: 'putKey',
    summary: 'Create a key, or replace all but its token',
    permission: 'use',
    creates: 'sometimes',
    result,
    errors,
  })
  put(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: keyPutSchema }) body: JsonObject,
    @Conditions() conditions: Preconditions,
  ) {
    return this.keys.write(account, { verb: 'put', ref, body, ...conditions });
  }

  @Patch(':ref')
  @Conditional()
  @Operation({ id: 'updateKey', summary: 'Change or disable a key', permission: 'use', result, errors })
  patch(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: keyPatchSchema }) body: JsonObject,
    @Conditions() conditions: Preconditions,
  ) {
    return this.keys.write(account, { verb: 'patch', ref, body, ...conditions });
  }

  @Post(':ref/rotate')
  @Conditional()
  @Operation({
    id: 'rotateKey',
    summary: 'Give a key a new token',
    permission: 'use',
    result,
    readOnly: [],
    errors: [...errors, 'wrong_state'],
  })
  rotate(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: rotationSchema }) rotation: Rotation,
    @Conditions() conditions: Preconditions,
  ) {
    return this.keys.rotate(account, ref, rotation, conditions);
  }

  @Delete(':ref')
  @Conditional()
  @Operation({ id: 'revokeKey', summary: 'Revoke a key for good, and close its streams', permission: 'use', errors })
  delete(@SignedIn() account: Account, @Ref() ref: string, @Conditions() conditions: Preconditions) {
    return this.keys.apply(account, { verb: 'delete', ref, ...conditions });
  }
}
