import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { ActivityModule } from '@toolway/activity';
import { AdminApiModule } from '@toolway/admin-api';
import { AuthModule } from '@toolway/auth';
import { BackupModule } from '@toolway/backup';
import { CatalogModule } from '@toolway/catalog';
import { ChangesModule } from '@toolway/changes';
import { ConfigFilesModule } from '@toolway/config-files';
import { DatabaseModule, type Database } from '@toolway/database';
import { DispatchModule } from '@toolway/dispatch';
import { EnvironmentModule, type Environment, type Logger } from '@toolway/environment';
import { McpTransportModule } from '@toolway/mcp-transport';
import { MetricsModule } from '@toolway/metrics';
import { ReplicasModule } from '@toolway/replicas';
import { SearchModule } from '@toolway/search';
import { SettingsModule } from '@toolway/settings';
import { SupervisionModule } from '@toolway/supervision';
import { Connections } from './connections.ts';
import { ConsoleFiles } from './console/console-files.ts';
import { ConsoleController } from './console/console.controller.ts';
import { ConsoleService } from './console/console.service.ts';
import { HealthController } from './health.controller.ts';
import { LifeCycle } from './life-cycle.ts';
import { LocalOperations } from './local-operations.ts';
import { LocalSocket } from './local-socket.ts';
import { ProblemFilter } from './problem.filter.ts';

@Module({
  imports: [
    ActivityModule,
    AdminApiModule,
    AuthModule,
    BackupModule,
    CatalogModule,
    ChangesModule,
    ConfigFilesModule,
    DispatchModule,
    McpTransportModule,
    MetricsModule,
    ReplicasModule,
    SearchModule,
    SettingsModule,
    SupervisionModule,
  ],
  controllers: [HealthController, ConsoleController],
  providers: [
    Connections,
    ConsoleFiles,
    ConsoleService,
    LifeCycle,
    LocalOperations,
    LocalSocket,
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class HubModule {
  static forRoot(environment: Environment, logger: Logger, database: Database): DynamicModule {
    return {
      module: HubModule,
      imports: [EnvironmentModule.forRoot(environment, logger), DatabaseModule.forRoot(database)],
    };
  }
}
