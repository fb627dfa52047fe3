import { Controller, Get, Req, Res } from '@nestjs/common';
import { Permission } from '@toolway/access';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { CallbackService } from './callback.service.ts';
import { CALLBACK_PATH } from './code-flow.ts';

@Controller()
export class CallbackController {
  constructor(private readonly callbacks: CallbackService) {}

  @Get(CALLBACK_PATH)
  @Permission('public')
  answer(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return this.callbacks.answer(request, reply);
  }

  @Get('/oauth/client.json')
  @Permission('public')
  describeClient(@Req() request: FastifyRequest) {
    return this.callbacks.clientDocument(request);
  }
}
