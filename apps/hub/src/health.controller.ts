import { Controller, Get } from '@nestjs/common';
import { Permission } from '@toolway/access';
import { Database } from '@toolway/database';
import { LifeCycle } from './life-cycle.ts';

@Controller('health')
export class HealthController {
  constructor(
    private readonly lifeCycle: LifeCycle,
    private readonly database: Database,
  ) {}

  @Get()
  @Permission('public')
  alive(): { status: 'ok' } {
    return { status: 'ok' };
  }

  /** Calls need no database, and all replicas lose it together, so a load balancer must not drop them for that. */
  @Get('ready')
  @Permission('public')
  ready(): { status: 'ok' | 'degraded' } {
    this.lifeCycle.checkReady();
    return { status: this.database.isAvailable ? 'ok' : 'degraded' };
  }
}
