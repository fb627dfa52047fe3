import { Body, Delete, Get, Patch, Post, Put, Query } from '@nestjs/common';
import type { Account, ErrorCode } from '@toolway/access';
import { parseServers } from '@toolway/config-files';
import type { JsonObject } from '@toolway/protocol';
import { Conditional, Conditions, Operation, Ref, Resource, SignedIn, type Preconditions } from '@toolway/rest';
import { DELETE_ERRORS, forceQuery, READ_ERRORS, WRITE_ERRORS, type ForceQuery } from '../editing/schemas.ts';
import { ServerEditor } from './server.editor.ts';
import {
  instanceFormSchema,
  parsedServersSchema,
  pastedTextSchema,
  serverFormSchema,
  serverPageSchema,
  serverPatchSchema,
  serverPutSchema,
  serversQuery,
  shownServerSchema as result,
  waitQuery,
  type InstanceForm,
  type ServersQuery,
  type WaitQuery,
} from './server.schema.ts';

const errors: ErrorCode[] = [...WRITE_ERRORS, 'server_not_ready'];

/** Definitions. Only admins write them, since a definition runs code. */
@Resource('servers')
export class ServersController {
  constructor(private readonly servers: ServerEditor) {}

  @Get()
  @Operation({ id: 'listServers', summary: 'List servers', permission: 'observe', result: serverPageSchema })
  list(@SignedIn() account: Account, @Query({ schema: serversQuery }) query: ServersQuery) {
    return this.servers.list(account, query);
  }

  @Post()
  @Operation({
    id: 'createServer',
    summary: 'Create a server',
    permission: 'manage',
    creates: 'always',
    result,
    errors,
  })
  create(
    @SignedIn() account: Account,
    @Body({ schema: serverFormSchema }) body: JsonObject,
    @Query({ schema: waitQuery }) wait: WaitQuery,
  ) {
    return this.servers.write(account, { verb: 'create', body }, wait);
  }

  @Post('parse')
  @Operation({
    id: 'parseServers',
    summary: 'Read server forms out of a pasted text, storing and launching nothing',
    permission: 'manage',
    result: parsedServersSchema,
  })
  parse(@Body({ schema: pastedTextSchema }) { text }: { text: string }) {
    return parseServers(text);
  }

  @Get(':ref')
  @Operation({
    id: 'getServer',
    summary: 'Read a server, with its secrets masked',
    permission: 'observe',
    result,
    errors: READ_ERRORS,
  })
  get(@SignedIn() account: Account, @Ref() ref: string) {
    return this.servers.get(account, ref);
  }

  @Put(':ref')
  @Conditional()
  @Operation({
    id: 'putServer',
    summary: 'Create or replace a server; a mask keeps its secret',
    permission: 'manage',
    creates: 'sometimes',
    result,
    errors,
  })
  put(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: serverPutSchema }) body: JsonObject,
    @Conditions() conditions: Preconditions,
    @Query({ schema: waitQuery }) wait: WaitQuery,
  ) {
    return this.servers.write(account, { verb: 'put', ref, body, ...conditions }, wait);
  }

  @Patch(':ref')
  @Conditional()
  @Operation({
    id: 'updateServer',
    summary: 'Change, rename, enable or disable a server, or set its overrides',
    permission: 'manage',
    result,
    errors,
  })
  patch(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: serverPatchSchema }) body: JsonObject,
    @Conditions() conditions: Preconditions,
    @Query({ schema: waitQuery }) wait: WaitQuery,
  ) {
    return this.servers.write(account, { verb: 'patch', ref, body, ...conditions }, wait);
  }

  @Delete(':ref')
  @Conditional()
  @Operation({ id: 'deleteServer', summary: 'Delete a server', permission: 'manage', errors: DELETE_ERRORS })
  delete(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Query({ schema: forceQuery }) { force }: ForceQuery,
    @Conditions() conditions: Preconditions,
  ) {
    return this.servers.apply(account, { verb: 'delete', ref, force, ...conditions });
  }

  @Put(':ref/instances/:instance')
  @Conditional()
  @Operation({
    id: 'putInstance',
    summary: 'Add or replace an instance',
    readOnly: ['id'],
    permission: 'manage',
    creates: 'sometimes',
    result,
    errors,
  })
  putInstance(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Ref('instance', "The instance's id.") id: string,
    @Body({ schema: instanceFormSchema }) form: InstanceForm,
    @Conditions() conditions: Preconditions,
    @Query({ schema: waitQuery }) wait: WaitQuery,
  ) {
    return this.servers.writeInstance(account, ref, id, form, conditions, wait);
  }

  @Delete(':ref/instances/:instance')
  @Conditional()
  @Operation({
    id: 'deleteInstance',
    summary: 'Remove an instance',
    permission: 'manage',
    errors: ['not_found', 'wrong_state', 'precondition_failed'],
  })
  deleteInstance(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Ref('instance', "The instance's id.") id: string,
    @Conditions() conditions: Preconditions,
  ) {
    return this.servers.writeInstance(account, ref, id, undefined, conditions);
  }
}
