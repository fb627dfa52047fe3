import { Module, type DynamicModule } from '@nestjs/common';
import { Environment } from './environment.ts';
import { Logger } from './logger.ts';
import { OutboundHttp } from './outbound-http.ts';

@Module({})
export class EnvironmentModule {
  static forRoot(environment: Environment, logger: Logger): DynamicModule {
    return {
      module: EnvironmentModule,
      global: true,
      providers: [{ provide: Environment, useValue: environment }, { provide: Logger, useValue: logger }, OutboundHttp],
      exports: [Environment, Logger, OutboundHttp],
    };
  }
}
