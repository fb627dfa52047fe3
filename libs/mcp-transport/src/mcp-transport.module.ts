import { Module } from '@nestjs/common';
import { ActivityModule } from '@toolway/activity';
import { AuthModule } from '@toolway/auth';
import { AuthorizationModule } from '@toolway/authorization';
import { CatalogModule } from '@toolway/catalog';
import { DispatchModule } from '@toolway/dispatch';
import { SettingsModule } from '@toolway/settings';
import { SupervisionModule } from '@toolway/supervision';
import { TracingModule } from '@toolway/tracing';
import { ViewModule } from '@toolway/view';
import { Heartbeat } from './http/heartbeat.ts';
import { UnreadAnswers } from './http/unread-answers.ts';
import { Inbox } from './inbox.ts';
import { McpController } from './mcp.controller.ts';
import { ModernHttpService } from './modern/modern-http.service.ts';
import { FollowUps } from './replicas/follow-ups.ts';
import { RemoteStreams } from './replicas/remote-streams.ts';
import { ReplicaHost } from './replicas/replica-host.ts';
import { SessionCopies } from './replicas/session-copies.ts';
import { Transfers } from './replicas/transfers.ts';
import { RequestWatch } from './request-watch.ts';
import { RestToolsController } from './rest/rest-tools.controller.ts';
import { RestToolsService } from './rest/rest-tools.service.ts';
import { ReplayBuffer } from './sessions/replay-buffer.ts';
import { Replays } from './sessions/replays.ts';
import { SessionFinder } from './sessions/session-finder.ts';
import { SessionIds } from './sessions/session-ids.ts';
import { SessionKeeper } from './sessions/session-keeper.ts';
import { SessionMethods } from './sessions/session-methods.ts';
import { SessionStore } from './sessions/session-store.ts';
import { SessionWatcher } from './sessions/session-watcher.ts';
import { SessionsService } from './sessions/sessions.service.ts';
import { SseService } from './sse.service.ts';
import { StreamableHttpService } from './streamable-http.service.ts';
import { Visits } from './visits.ts';

const SESSIONS = [
  ReplayBuffer,
  Replays,
  SessionFinder,
  SessionMethods,
  SessionIds,
  SessionKeeper,
  SessionStore,
  SessionWatcher,
  SessionsService,
];

const ACROSS_REPLICAS = [FollowUps, RemoteStreams, ReplicaHost, SessionCopies, Transfers];

@Module({
  imports: [
    ActivityModule,
    AuthModule,
    AuthorizationModule,
    CatalogModule,
    DispatchModule,
    SettingsModule,
    SupervisionModule,
    TracingModule,
    ViewModule,
  ],
  controllers: [McpController, RestToolsController],
  providers: [
    ...SESSIONS,
    ...ACROSS_REPLICAS,
    Heartbeat,
    Inbox,
    ModernHttpService,
    RequestWatch,
    RestToolsService,
    UnreadAnswers,
    Visits,
    SseService,
    StreamableHttpService,
  ],
  exports: [Heartbeat, Inbox, SessionKeeper, SessionsService, UnreadAnswers],
})
export class McpTransportModule {}
