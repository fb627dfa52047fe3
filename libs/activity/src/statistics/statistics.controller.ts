import { Get, Query } from '@nestjs/common';
import { Operation, Resource } from '@toolway/rest';
import {
  busiestPageSchema,
  busiestQuery,
  statisticsQuery,
  statisticsSchema,
  type BusiestQuery,
  type StatisticsQuery,
} from './statistics.schema.ts';
import { StatisticsService } from './statistics.service.ts';

@Resource('statistics', 'calls')
export class StatisticsController {
  constructor(private readonly statistics: StatisticsService) {}

  @Get()
  @Operation({
    id: 'getStatistics',
    summary: 'Calls, errors and latency over time',
    permission: 'observe',
    result: statisticsSchema,
  })
  series(@Query({ schema: statisticsQuery }) query: StatisticsQuery) {
    return this.statistics.series(query);
  }

  @Get('busiest')
  @Operation({
    id: 'listBusiest',
    summary: 'Calls by server, tool, key or user',
    permission: 'observe',
    result: busiestPageSchema,
  })
  busiest(@Query({ schema: busiestQuery }) query: BusiestQuery) {
    return this.statistics.busiest(query);
  }
}
