import { Module } from '@nestjs/common';
import { ActivityModule } from '@toolway/activity';
import { AuthModule } from '@toolway/auth';
import { CatalogModule } from '@toolway/catalog';
import { ChangesModule } from '@toolway/changes';
import { ConfigFilesModule } from '@toolway/config-files';
import { DispatchModule } from '@toolway/dispatch';
import { EmbeddingsModule } from '@toolway/embeddings';
import { GroupsModule } from '@toolway/groups';
import { McpTransportModule } from '@toolway/mcp-transport';
import { OAuthModule } from '@toolway/oauth';
import { RegistryModule } from '@toolway/registry';
import { SearchModule } from '@toolway/search';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { SupervisionModule } from '@toolway/supervision';
import { ViewModule } from '@toolway/view';
import { AccessExplainer } from './access/access-explainer.ts';
import { AccessController } from './access/access.controller.ts';
import { Previews } from './access/previews.ts';
import { CatalogReader } from './catalog/catalog-reader.ts';
import { CatalogController } from './catalog/catalog.controller.ts';
import { RestCalls } from './catalog/rest-calls.ts';
import { SystemTools } from './catalog/system-tools.ts';
import { ClientsController } from './clients/clients.controller.ts';
import { ClientsService } from './clients/clients.service.ts';
import { ConnectionsController } from './connections/connections.controller.ts';
import { ConnectionsService } from './connections/connections.service.ts';
import { ServerCredentialsController } from './connections/server-credentials.controller.ts';
import { ServerCredentialsService } from './connections/server-credentials.service.ts';
import { SignInStates } from './connections/sign-in-states.ts';
import { ConfigurationService } from './editing/configuration.ts';
import { Edits } from './editing/edits.ts';
import { References } from './editing/references.ts';
import { EndpointsController } from './endpoints/endpoints.controller.ts';
import { EndpointsService } from './endpoints/endpoints.service.ts';
import { FitController } from './fit/fit.controller.ts';
import { FitService } from './fit/fit.service.ts';
import { GroupEstimator } from './groups/group-estimator.ts';
import { GroupEditor } from './groups/group.editor.ts';
import { GroupsController } from './groups/groups.controller.ts';
import { Happenings } from './hub/happenings.ts';
import { HubLog } from './hub/hub-log.ts';
import { HubStatusService } from './hub/hub-status.service.ts';
import { HubController } from './hub/hub.controller.ts';
import { LiveEvents } from './hub/live-events.ts';
import { KeyEditor } from './keys/key.editor.ts';
import { KeysController } from './keys/keys.controller.ts';
import { Fleet } from './servers/fleet.ts';
import { LibraryController } from './servers/library.controller.ts';
import { LibraryEditor } from './servers/library.editor.ts';
import { Readiness } from './servers/readiness.ts';
import { RunningServersController } from './servers/running-servers.controller.ts';
import { ServerOperations } from './servers/server-operations.ts';
import { ServerStatus } from './servers/server-status.ts';
import { ServerEditor } from './servers/server.editor.ts';
import { ServersController } from './servers/servers.controller.ts';
import { SearchIndexController } from './settings/search-index.controller.ts';
import { SearchIndexService } from './settings/search-index.service.ts';
import { SettingsController } from './settings/settings.controller.ts';
import { SettingsEditor } from './settings/settings.editor.ts';
import { TagsController } from './tags/tags.controller.ts';
import { TagsService } from './tags/tags.service.ts';
import { TeamEditor } from './teams/team.editor.ts';
import { TeamsController } from './teams/teams.controller.ts';
import { TokensController } from './tokens/tokens.controller.ts';
import { TokensService } from './tokens/tokens.service.ts';
import { UserEditor } from './users/user.editor.ts';
import { UsersController } from './users/users.controller.ts';
import { VersionsController } from './versions/versions.controller.ts';
import { VersionsService } from './versions/versions.service.ts';

const CONNECTIONS = [ConnectionsService, ServerCredentialsService, SignInStates];
const EDITING = [ConfigurationService, Edits, References, SettingsEditor, TagsService, TokensService];
const EDITORS = [GroupEditor, KeyEditor, LibraryEditor, ServerEditor, TeamEditor, UserEditor];
const RUNNING = [
  ClientsService,
  Fleet,
  Happenings,
  HubLog,
  HubStatusService,
  LiveEvents,
  Readiness,
  SearchIndexService,
  ServerOperations,
  ServerStatus,
];
const VIEWS = [
  AccessExplainer,
  CatalogReader,
  EndpointsService,
  GroupEstimator,
  Previews,
  RestCalls,
  SystemTools,
  FitService,
  VersionsService,
];

@Module({
  imports: [
    ActivityModule,
    AuthModule,
    CatalogModule,
    ChangesModule,
    ConfigFilesModule,
    DispatchModule,
    EmbeddingsModule,
    GroupsModule,
    McpTransportModule,
    OAuthModule,
    RegistryModule,
    SearchModule,
    ServersModule,
    SettingsModule,
    SupervisionModule,
    ViewModule,
  ],
  controllers: [
    HubController,
    ClientsController,
    ServersController,
    RunningServersController,
    LibraryController,
    ServerCredentialsController,
    ConnectionsController,
    TagsController,
    GroupsController,
    UsersController,
    TeamsController,
    KeysController,
    TokensController,
    AccessController,
    CatalogController,
    VersionsController,
    EndpointsController,
    FitController,
    SettingsController,
    SearchIndexController,
  ],
  providers: [...CONNECTIONS, ...EDITING, ...EDITORS, ...RUNNING, ...VIEWS],
})
export class AdminApiModule {}
