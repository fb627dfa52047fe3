import { Get, Query, Res } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Operation, Resource, SignedIn } from '@toolway/rest';
import type { FastifyReply } from 'fastify';
import { HubLog } from './hub-log.ts';
import { HubStatusService } from './hub-status.service.ts';
import {
  eventsQuery,
  hubLogPageSchema,
  hubLogQuery,
  hubStatusSchema,
  type EventsQuery,
  type HubLogQuery,
} from './hub.schema.ts';
import { LiveEvents } from './live-events.ts';

@Resource('', 'hub')
export class HubController {
  constructor(
    private readonly hub: HubStatusService,
    private readonly hubLog: HubLog,
    private readonly live: LiveEvents,
  ) {}

  @Get('status')
  @Operation({ id: 'getStatus', summary: 'The hub at a glance', permission: 'observe', result: hubStatusSchema })
  status() {
    return this.hub.status();
  }

  @Get('logs')
  @Operation({
    id: 'listHubLog',
    summary: "Read the latest lines of the hub's own log",
    permission: 'operate',
    result: hubLogPageSchema,
  })
  log(@Query({ schema: hubLogQuery }) query: HubLogQuery) {
    return this.hubLog.page(query);
  }

  @Get('events')
  @Operation({
    id: 'streamEvents',
    summary: 'Follow status, servers, changes, calls and logs as server-sent events',
    permission: 'observe',
    produces: ['text/event-stream'],
    errors: ['not_found', 'too_many_requests'],
  })
  events(@SignedIn() account: Account, @Query({ schema: eventsQuery }) query: EventsQuery, @Res() reply: FastifyReply) {
    return this.live.open(account, query, reply);
  }
}
