import { Controller, Get } from '@nestjs/common';
import { Permission } from '@toolway/access';
import { LifeCycle } from './life-cycle.ts';

@Controller('health')
export class HealthController {
  constructor(private readonly lifeCycle: LifeCycle) {}

  @Get()
  @Permission('public')
  alive(): { status: 'ok' } {
    return { status: 'ok' };
  }

  @Get('ready')
  @Permission('public')
  async ready(): Promise<{ status: 'ok' }> {
    await this.lifeCycle.checkReady();
    return { status: 'ok' };
  }
}
