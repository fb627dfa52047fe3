import { Module } from '@nestjs/common';
import { ActivityModule } from '@toolway/activity';
import { CatalogModule } from '@toolway/catalog';
import { ChangesModule } from '@toolway/changes';
import { OAuthModule } from '@toolway/oauth';
import { SearchModule } from '@toolway/search';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { SupervisionModule } from '@toolway/supervision';
import { ViewModule } from '@toolway/view';
import { Arrivals } from './arrivals.ts';
import { Bridge } from './bridge/bridge.ts';
import { Parking } from './bridge/parking.ts';
import { RequestStates } from './bridge/request-states.ts';
import { BrowseTools } from './browse/browse-tools.ts';
import { HubResources } from './browse/hub-resources.ts';
import { ServerDescriber } from './browse/server-describer.ts';
import { ConnectLinks } from './connect-links.ts';
import { Dispatch } from './dispatch.ts';
import { Holders } from './holders.ts';
import { Limiter } from './limits/limiter.ts';
import { Quotas } from './limits/quotas.ts';
import { Rates } from './limits/rates.ts';
import { ListsService } from './lists.service.ts';
import { ToolFinder } from './meta/tool-finder.ts';
import { ToolRunner } from './meta/tool-runner.ts';
import { Methods } from './methods.ts';
import { Recorder } from './recorder.ts';
import { Links } from './resources/links.ts';
import { ResourcesService } from './resources/resources.service.ts';
import { Subscriptions } from './resources/subscriptions.ts';
import { Router } from './router.ts';
import { SearchToolsTool } from './smart/search-tools.tool.ts';
import { SmartTools } from './smart/smart-tools.ts';
import { ListSizes } from './tokens/list-sizes.ts';
import { Savings } from './tokens/savings.ts';
import { ToolsService } from './tools.service.ts';

const CALL_PATH = [Arrivals, ConnectLinks, Router, Holders, Dispatch, Bridge, Parking, RequestStates, Links, Recorder];
const LIMITS = [Limiter, Quotas, Rates];
const META_TOOLS = [SmartTools, SearchToolsTool, BrowseTools, HubResources, ServerDescriber, ToolFinder, ToolRunner];

@Module({
  imports: [
    ActivityModule,
    CatalogModule,
    ChangesModule,
    OAuthModule,
    SearchModule,
    ServersModule,
    SettingsModule,
    SupervisionModule,
    ViewModule,
  ],
  providers: [
    ...CALL_PATH,
    ...LIMITS,
    ...META_TOOLS,
    ListSizes,
    ListsService,
    Methods,
    ResourcesService,
    Savings,
    Subscriptions,
    ToolsService,
  ],
  exports: [Dispatch, Limiter, ListSizes, ListsService, Methods, Quotas, Rates, Subscriptions, ToolsService],
})
export class DispatchModule {}
