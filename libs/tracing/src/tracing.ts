import { Injectable, type BeforeApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { describeError, Environment, Logger, OutboundHttp } from '@toolway/environment';
import { collectorIn } from './collector.ts';
import type { Tracer } from './tracer.ts';

/** Inside a decorated class, the compiler would leave the file's extension as it is. */
const loadSdk = () => import('./otlp/sdk-tracer.ts');

@Injectable()
export class Tracing implements OnModuleInit, BeforeApplicationShutdown {
  /** Nothing while traces are off. */
  tracer: Tracer | undefined;

  constructor(
    private readonly environment: Environment,
    private readonly http: OutboundHttp,
    private readonly logger: Logger,
  ) {}

  /** A platform may set the variables for every program that it runs, so a bad one does not stop the hub. */
  async onModuleInit(): Promise<void> {
    const { environment, http, logger } = this;
    try {
      const collector = collectorIn(environment.variables);
      if (!collector) return;
      const { startTracer } = await loadSdk();
      this.tracer = startTracer(collector, environment.replica, http, logger);
      logger.info({ collector: collector.url.origin, protocol: collector.protocol }, 'Traces are on');
    } catch (error) {
      logger.warn({ cause: describeError(error) }, 'Traces are off');
    }
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.tracer?.stop();
  }
}
