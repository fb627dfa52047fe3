import { Module } from '@nestjs/common';
import { AuthModule } from '@toolway/auth';
import { ChangesModule } from '@toolway/changes';
import { GroupsModule } from '@toolway/groups';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { ConfigFilesService } from './config-files.service.ts';

@Module({
  imports: [ChangesModule, SettingsModule, ServersModule, GroupsModule, AuthModule],
  providers: [ConfigFilesService],
  exports: [ConfigFilesService],
})
export class ConfigFilesModule {}
