import { Module } from '@nestjs/common';
import { ActivityModule } from '@toolway/activity';
import { CatalogModule } from '@toolway/catalog';
import { SearchModule } from '@toolway/search';
import { SettingsModule } from '@toolway/settings';
import { SupervisionModule } from '@toolway/supervision';
import { ViewModule } from '@toolway/view';
import { Arrivals } from './arrivals.ts';
import { Dispatch } from './dispatch.ts';
import { ListsService } from './lists.service.ts';
import { Methods } from './methods.ts';
import { Recorder } from './recorder.ts';
import { CallToolTool } from './smart/call-tool.tool.ts';
import { DescribeToolTool } from './smart/describe-tool.tool.ts';
import { SearchToolsTool } from './smart/search-tools.tool.ts';
import { ToolsService } from './tools.service.ts';

const META_TOOLS = [SearchToolsTool, DescribeToolTool, CallToolTool];

@Module({
  imports: [ActivityModule, CatalogModule, SearchModule, SettingsModule, SupervisionModule, ViewModule],
  providers: [Arrivals, Dispatch, ListsService, Methods, Recorder, ToolsService, ...META_TOOLS],
  exports: [ListsService, Methods],
})
export class DispatchModule {}
