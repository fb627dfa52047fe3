export { AdminApiModule } from './admin-api.module.ts';
export { openApiDocument, serveOpenApi } from './openapi.ts';

// What the API answers, for the `toolway` command.
export type { SearchResult } from './catalog/catalog.schema.ts';
export type { ShownEntry } from './catalog/entries.ts';
export type { SystemTool } from './catalog/system-tools.ts';
export type { ConnectedUser, ServerSignIn, ShownConnection } from './connections/connection.schema.ts';
export type { ShownEndpoint } from './endpoints/endpoint.schema.ts';
export type { Snippet } from './endpoints/snippets.ts';
export type { Fit } from './fit/fit.schema.ts';
export type { ShownGroup } from './groups/group.schema.ts';
export type { HubLogLine, HubStatus } from './hub/hub.schema.ts';
export type { ShownKey } from './keys/key.schema.ts';
export type { ServerLogLine, ServerTest, ShownServer } from './servers/server.schema.ts';
export type { ShownTeam } from './teams/team.schema.ts';
export type { ShownToken } from './tokens/token.schema.ts';
export type { ShownUser } from './users/user.schema.ts';
export type { ShownVersion, VersionDetail } from './versions/version.schema.ts';
