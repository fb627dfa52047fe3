import { Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { GroupsModule } from '@toolway/groups';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { SupervisionModule } from '@toolway/supervision';
import { CatalogStore } from './catalog-store.ts';
import { CatalogService } from './catalog.service.ts';
import { LaunchPrints } from './launch-prints.ts';

@Module({
  imports: [ChangesModule, GroupsModule, ServersModule, SettingsModule, SupervisionModule],
  providers: [CatalogService, CatalogStore, LaunchPrints],
  exports: [CatalogService],
})
export class CatalogModule {}
