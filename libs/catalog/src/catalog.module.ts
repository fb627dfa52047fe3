import { Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { GroupsModule } from '@toolway/groups';
import { OAuthModule } from '@toolway/oauth';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { SupervisionModule } from '@toolway/supervision';
import { CatalogStore } from './catalog-store.ts';
import { CatalogService } from './catalog.service.ts';
import { LaunchPrints } from './launch-prints.ts';
import { PersonalOffers } from './personal-offers.ts';
import { History } from './review/history.ts';

@Module({
  imports: [ChangesModule, GroupsModule, OAuthModule, ServersModule, SettingsModule, SupervisionModule],
  providers: [CatalogService, CatalogStore, History, LaunchPrints, PersonalOffers],
  exports: [CatalogService, History, PersonalOffers],
})
export class CatalogModule {}
