import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { HubMetrics } from './hub-metrics.ts';
import { ServerMetrics } from './server-metrics.ts';
import { TrafficMetrics } from './traffic-metrics.ts';

/**
 * It watches the event loop a hundred times a second, which a hub that nobody scrapes is spared. Inside a decorated
 * class, the compiler would leave the file's extension as it is.
 */
const loadExposition = () => import('./exposition.ts');

@Injectable()
export class MetricsService {
  constructor(
    private readonly hub: HubMetrics,
    private readonly traffic: TrafficMetrics,
    private readonly servers: ServerMetrics,
  ) {}

  async send(reply: FastifyReply): Promise<void> {
    const { CONTENT_TYPE, expose } = await loadExposition();
    const text = await expose([...(await this.hub.read()), ...this.traffic.read(), ...this.servers.read()]);
    await reply.type(CONTENT_TYPE).header('cache-control', 'no-store').send(text);
  }
}
