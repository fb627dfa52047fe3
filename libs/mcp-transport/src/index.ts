export { EventStream, isStanding } from './http/event-stream.ts';
export { Heartbeat } from './http/heartbeat.ts';
export { Inbox } from './inbox.ts';
export { McpTransportModule } from './mcp-transport.module.ts';
export { restRefusalOf } from './rest/rest-refusal.ts';
export { SessionKeeper } from './sessions/session-keeper.ts';
export { SessionEntity } from './sessions/session.entity.ts';
export type { Session } from './sessions/session.ts';
export { SessionsService } from './sessions/sessions.service.ts';
