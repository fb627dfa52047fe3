import { Module } from '@nestjs/common';
import { AuthModule } from '@toolway/auth';
import { ChangesModule } from '@toolway/changes';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { Credentials } from './credentials/credentials.ts';
import { AddressGuard } from './fetch/address-guard.ts';
import { BoundedFetch } from './fetch/bounded-fetch.ts';
import { Resolver } from './fetch/resolver.ts';
import { Records } from './records.ts';
import { Provisioning } from './sso/provisioning.ts';
import { RelyingParty } from './sso/relying-party.ts';
import { SsoController } from './sso/sso.controller.ts';
import { SsoService } from './sso/sso.service.ts';
import { Bearers } from './upstream/bearers.ts';
import { CallbackController } from './upstream/callback.controller.ts';
import { CallbackService } from './upstream/callback.service.ts';
import { Challenges } from './upstream/challenges.ts';
import { CodeFlow } from './upstream/code-flow.ts';
import { Discovery } from './upstream/discovery.ts';
import { Registrations } from './upstream/registrations.ts';
import { TokenEndpoint } from './upstream/token-endpoint.ts';

const EXPORTED = [AddressGuard, Bearers, BoundedFetch, Challenges, CodeFlow, Credentials, Records];
const SSO = [Provisioning, RelyingParty, SsoService];
const UPSTREAM = [CallbackService, Discovery, Registrations, TokenEndpoint];

@Module({
  imports: [AuthModule, ChangesModule, ServersModule, SettingsModule],
  controllers: [SsoController, CallbackController],
  providers: [...EXPORTED, ...SSO, ...UPSTREAM, Resolver],
  exports: EXPORTED,
})
export class OAuthModule {}
