import { Module } from '@nestjs/common';
import { AuthModule } from '@toolway/auth';
import { ChangesModule } from '@toolway/changes';
import { OAuthModule } from '@toolway/oauth';
import { SettingsModule } from '@toolway/settings';
import { ViewModule } from '@toolway/view';
import { Authorizations } from './authorizations/authorizations.ts';
import { AuthorizationsController } from './authorizations/authorizations.controller.ts';
import { AuthorizationsService } from './authorizations/authorizations.service.ts';
import { OAuthClientsController } from './clients/clients.controller.ts';
import { OAuthClientsService } from './clients/clients.service.ts';
import { OAuthClients } from './clients/clients.ts';
import { ConsentsController } from './consents/consents.controller.ts';
import { ConsentsService } from './consents/consents.service.ts';
import { ProtectedResources } from './protected-resources.ts';
import { Adapters } from './server/adapters.ts';
import { AuthorizationServer } from './server/authorization-server.ts';
import { OAuthController } from './server/oauth.controller.ts';
import { Providers } from './server/providers.ts';
import { AccessTokensService } from './tokens/access-tokens.service.ts';
import { HubTokens } from './tokens/hub-tokens.ts';
import { IssuerTokens } from './tokens/issuer-tokens.ts';

const SERVER = [Adapters, AuthorizationServer, Authorizations, OAuthClients, Providers];
const API = [AuthorizationsService, ConsentsService, OAuthClientsService];

@Module({
  imports: [AuthModule, ChangesModule, OAuthModule, SettingsModule, ViewModule],
  controllers: [OAuthController, ConsentsController, AuthorizationsController, OAuthClientsController],
  providers: [...SERVER, ...API, AccessTokensService, HubTokens, IssuerTokens, ProtectedResources],
  exports: [ProtectedResources],
})
export class AuthorizationModule {}
