import { Body, Get, Post, Query } from '@nestjs/common';
import type { Account, ErrorCode } from '@toolway/access';
import { Operation, Ref, Resource, SignedIn, type ListQuery } from '@toolway/rest';
import { entryPageSchema } from '../catalog/entries.ts';
import { READ_ERRORS } from '../editing/schemas.ts';
import { ServerOperations } from './server-operations.ts';
import { ServerStatus } from './server-status.ts';
import {
  instancePageSchema,
  instancesQuery,
  logPageSchema,
  logQuery,
  offerQuery,
  restartQuery,
  shownServerSchema as result,
  startQuery,
  stopQuery,
  serverPutSchema,
  trialQuery,
  trialSchema,
  type ControlQuery,
  type LogQuery,
  type OfferQuery,
  type ServerForm,
  type TrialQuery,
} from './server.schema.ts';

const errors: ErrorCode[] = ['not_found', 'wrong_state', 'server_not_ready'];

/** Servers as they run. */
@Resource('servers')
export class RunningServersController {
  constructor(
    private readonly operations: ServerOperations,
    private readonly status: ServerStatus,
  ) {}

  @Post('test')
  @Operation({
    id: 'testServer',
    summary: 'Run a definition once, without saving it',
    permission: 'manage',
    result: trialSchema,
    readOnly: ['id', 'etag', 'inFile', 'status'],
    errors: ['not_found', 'too_many_requests'],
  })
  test(
    @SignedIn() account: Account,
    @Body({ schema: serverPutSchema }) form: Partial<ServerForm>,
    @Query({ schema: trialQuery }) query: TrialQuery,
  ) {
    return this.operations.test(account, form, query);
  }

  @Post(':ref/start')
  @Operation({ id: 'startServer', summary: 'Start a server', permission: 'operate', result, errors })
  start(@SignedIn() account: Account, @Ref() ref: string, @Query({ schema: startQuery }) query: ControlQuery) {
    return this.operations.control(account, 'start', ref, query);
  }

  @Post(':ref/stop')
  @Operation({
    id: 'stopServer',
    summary: 'Stop a server until it is started, or the hub restarts',
    permission: 'operate',
    result,
    errors,
  })
  stop(@SignedIn() account: Account, @Ref() ref: string, @Query({ schema: stopQuery }) query: ControlQuery) {
    return this.operations.control(account, 'stop', ref, query);
  }

  @Post(':ref/restart')
  @Operation({ id: 'restartServer', summary: 'Restart a server', permission: 'operate', result, errors })
  restart(@SignedIn() account: Account, @Ref() ref: string, @Query({ schema: restartQuery }) query: ControlQuery) {
    return this.operations.control(account, 'restart', ref, query);
  }

  @Get(':ref/instances')
  @Operation({
    id: 'listInstances',
    summary: "List a server's instances, with their CPU and memory",
    permission: 'observe',
    result: instancePageSchema,
    errors: READ_ERRORS,
  })
  instances(@SignedIn() account: Account, @Ref() ref: string, @Query({ schema: instancesQuery }) query: ListQuery) {
    return this.status.instances(account, ref, query);
  }

  @Get(':ref/logs')
  @Operation({
    id: 'listServerLog',
    summary: "Read a server's latest output",
    permission: 'operate',
    result: logPageSchema,
    errors: READ_ERRORS,
  })
  log(@Ref() ref: string, @Query({ schema: logQuery }) query: LogQuery) {
    return this.status.log(ref, query);
  }

  @Get(':ref/catalog')
  @Operation({
    id: 'listServerCatalog',
    summary: 'List all that a server offers, enabled or not',
    permission: 'observe',
    result: entryPageSchema,
    errors: READ_ERRORS,
  })
  offer(@SignedIn() account: Account, @Ref() ref: string, @Query({ schema: offerQuery }) query: OfferQuery) {
    return this.status.offer(account, ref, query);
  }
}
