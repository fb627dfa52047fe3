import { All, Controller, Req, Res } from '@nestjs/common';
import { Permission } from '@toolway/access';
import type { FastifyReply } from 'fastify';
import type { McpRequest } from '../http/mcp-request.ts';
import { RestToolsService } from './rest-tools.service.ts';

@Controller()
export class RestToolsController {
  constructor(private readonly tools: RestToolsService) {}

  @All(['rest', 'rest/*'])
  @Permission('mcp')
  serve(@Req() request: McpRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.tools.serve(request, reply);
  }
}
