import { Module } from '@nestjs/common';
import { AuthModule } from '@toolway/auth';
import { ChangesModule } from '@toolway/changes';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { AuditController } from './audit/audit.controller.ts';
import { AuditService } from './audit/audit.service.ts';
import { CallLog } from './call-log.ts';
import { CallsController } from './calls/calls.controller.ts';
import { CallsService } from './calls/calls.service.ts';
import { Counters } from './counters/counters.ts';
import { MissedSearchesController } from './missed-searches/missed-searches.controller.ts';
import { MissedSearches } from './missed-searches/missed-searches.ts';
import { Retention } from './retention.ts';
import { CallTotals } from './statistics/call-totals.ts';
import { StatisticsController } from './statistics/statistics.controller.ts';
import { StatisticsService } from './statistics/statistics.service.ts';

const EXPORTED = [CallLog, CallTotals, Counters, MissedSearches, Retention, StatisticsService];

@Module({
  imports: [AuthModule, ChangesModule, ServersModule, SettingsModule],
  controllers: [AuditController, CallsController, StatisticsController, MissedSearchesController],
  providers: [...EXPORTED, AuditService, CallsService],
  exports: EXPORTED,
})
export class ActivityModule {}
