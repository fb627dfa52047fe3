import { Module } from '@nestjs/common';
import { ActivityModule } from '@toolway/activity';
import { AuthModule } from '@toolway/auth';
import { ChangesModule } from '@toolway/changes';
import { ConfigFilesModule } from '@toolway/config-files';
import { EmbeddingsModule } from '@toolway/embeddings';
import { McpTransportModule } from '@toolway/mcp-transport';
import { ReplicasModule } from '@toolway/replicas';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { SupervisionModule } from '@toolway/supervision';
import { TracingModule } from '@toolway/tracing';
import { HubMetrics } from './hub-metrics.ts';
import { MetricsController } from './metrics.controller.ts';
import { MetricsService } from './metrics.service.ts';
import { ServerMetrics } from './server-metrics.ts';
import { TrafficMetrics } from './traffic-metrics.ts';

@Module({
  imports: [
    ActivityModule,
    AuthModule,
    ChangesModule,
    ConfigFilesModule,
    EmbeddingsModule,
    McpTransportModule,
    ReplicasModule,
    ServersModule,
    SettingsModule,
    SupervisionModule,
    TracingModule,
  ],
  controllers: [MetricsController],
  providers: [HubMetrics, MetricsService, ServerMetrics, TrafficMetrics],
})
export class MetricsModule {}
