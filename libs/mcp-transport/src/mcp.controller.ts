import { All, Controller, Req, Res, UseFilters } from '@nestjs/common';
import { Permission } from '@toolway/access';
import type { FastifyReply } from 'fastify';
import type { McpRequest } from './http/mcp-request.ts';
import { RefusalFilter } from './http/refusal.filter.ts';
import { SseService } from './sse.service.ts';
import { StreamableHttpService } from './streamable-http.service.ts';

@Controller()
@UseFilters(RefusalFilter)
export class McpController {
  constructor(
    private readonly streamableHttp: StreamableHttpService,
    private readonly sse: SseService,
  ) {}

  @All(['mcp', 'mcp/*'])
  @Permission('mcp')
  serve(@Req() request: McpRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.streamableHttp.serve(request, reply);
  }

  @All(['sse', 'sse/*'])
  @Permission('mcp')
  connect(@Req() request: McpRequest, @Res() reply: FastifyReply): void {
    this.sse.connect(request, reply);
  }

  @All('messages')
  @Permission('mcp')
  post(@Req() request: McpRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.sse.post(request, reply);
  }
}
