import { Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { OAuthModule } from '@toolway/oauth';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { UpstreamsModule } from '@toolway/upstreams';
import { ControlsService } from './controls.service.ts';
import { HubIdentity } from './hub-identity.ts';
import { Journal } from './journal.ts';
import { ReportsService } from './reports.service.ts';
import { Runner } from './runner.ts';
import { Supervisor } from './supervisor.ts';
import { TrialsService } from './trials.service.ts';
import { UsageSampler } from './usage-sampler.ts';

const EXPORTED = [ControlsService, HubIdentity, Journal, ReportsService, Supervisor, TrialsService];

@Module({
  imports: [ChangesModule, OAuthModule, ServersModule, SettingsModule, UpstreamsModule],
  providers: [...EXPORTED, Runner, UsageSampler],
  exports: [...EXPORTED, UpstreamsModule],
})
export class SupervisionModule {}
