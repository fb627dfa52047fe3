import { Controller, Get, Res } from '@nestjs/common';
import { Permission } from '@toolway/access';
import type { FastifyReply } from 'fastify';
import { MetricsService } from './metrics.service.ts';

@Controller('metrics')
export class MetricsController {
  constructor(private readonly metrics: MetricsService) {}

  @Get()
  @Permission('scrape')
  scrape(@Res() reply: FastifyReply): Promise<void> {
    return this.metrics.send(reply);
  }
}
