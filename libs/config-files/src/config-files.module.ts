import { Module } from '@nestjs/common';
import { AuthModule } from '@toolway/auth';
import { ChangesModule } from '@toolway/changes';
import { GroupsModule } from '@toolway/groups';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { ConfigFilesService } from './config-files.service.ts';
import { ConfigWatcher } from './config-watcher.ts';
import { ConfigController } from './config.controller.ts';
import { Exporter } from './export/exporter.ts';
import { FollowedFile } from './followed-file.ts';
import { Importer } from './import/importer.ts';
import { Stores } from './stores.ts';

@Module({
  imports: [ChangesModule, SettingsModule, ServersModule, GroupsModule, AuthModule],
  controllers: [ConfigController],
  providers: [ConfigFilesService, ConfigWatcher, Exporter, FollowedFile, Importer, Stores],
  exports: [ConfigWatcher, FollowedFile],
})
export class ConfigFilesModule {}
