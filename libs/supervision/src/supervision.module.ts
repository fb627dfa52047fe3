import { Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { UpstreamsModule } from '@toolway/upstreams';
import { HubIdentity } from './hub-identity.ts';
import { Supervisor } from './supervisor.ts';

@Module({
  imports: [ChangesModule, ServersModule, SettingsModule, UpstreamsModule],
  providers: [HubIdentity, Supervisor],
  exports: [HubIdentity, Supervisor],
})
export class SupervisionModule {}
