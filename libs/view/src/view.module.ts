import { Module } from '@nestjs/common';
import { CatalogModule } from '@toolway/catalog';
import { GroupsModule } from '@toolway/groups';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { NameCheck } from './name-check.ts';
import { ViewsService } from './views.service.ts';

@Module({
  imports: [CatalogModule, GroupsModule, ServersModule, SettingsModule],
  providers: [NameCheck, ViewsService],
  exports: [NameCheck, ViewsService],
})
export class ViewModule {}
