import { Controller, Get, Param, Res } from '@nestjs/common';
import { Permission } from '@toolway/access';
import type { FastifyReply } from 'fastify';
import { ConsoleService } from './console.service.ts';

/** A route that the router tries last, and not a hook, so that no other request pays for it. */
@Controller()
export class ConsoleController {
  constructor(private readonly console: ConsoleService) {}

  @Get('*')
  @Permission('public')
  serve(@Param('*') path: string, @Res() reply: FastifyReply): Promise<void> {
    return this.console.serve(path, reply);
  }
}
