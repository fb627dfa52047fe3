import { Module } from '@nestjs/common';
import { AuthModule } from '@toolway/auth';
import { DispatchModule } from '@toolway/dispatch';
import { SettingsModule } from '@toolway/settings';
import { ViewModule } from '@toolway/view';
import { Heartbeat } from './http/heartbeat.ts';
import { Inbox } from './inbox.ts';
import { McpController } from './mcp.controller.ts';
import { SessionIds } from './sessions/session-ids.ts';
import { SessionKeeper } from './sessions/session-keeper.ts';
import { SessionStore } from './sessions/session-store.ts';
import { SessionWatcher } from './sessions/session-watcher.ts';
import { SessionsService } from './sessions/sessions.service.ts';
import { SseService } from './sse.service.ts';
import { StreamableHttpService } from './streamable-http.service.ts';

const SESSIONS = [SessionIds, SessionKeeper, SessionStore, SessionWatcher, SessionsService];

@Module({
  imports: [AuthModule, DispatchModule, SettingsModule, ViewModule],
  controllers: [McpController],
  providers: [...SESSIONS, Heartbeat, Inbox, SseService, StreamableHttpService],
  exports: [Inbox, SessionKeeper, SessionsService],
})
export class McpTransportModule {}
