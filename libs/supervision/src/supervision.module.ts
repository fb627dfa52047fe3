import { Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { UpstreamsModule } from '@toolway/upstreams';
import { Supervisor } from './supervisor.ts';

@Module({
  imports: [ChangesModule, ServersModule, SettingsModule, UpstreamsModule],
  providers: [Supervisor],
  exports: [Supervisor],
})
export class SupervisionModule {}
