import { Body, Get, Post, Req } from '@nestjs/common';
import type { Account, ErrorCode } from '@toolway/access';
import { signInSchema } from '@toolway/auth';
import { Operation, Resource, SignedIn } from '@toolway/rest';
import type { FastifyRequest } from 'fastify';
import { signInMethodsSchema, ssoAnswerSchema, ssoStartSchema, type SsoAnswer } from './sso.schema.ts';
import { SsoService } from './sso.service.ts';

const errors: ErrorCode[] = ['route_disabled', 'wrong_state', 'provider_failed', 'too_many_requests'];

@Resource('auth')
export class SsoController {
  constructor(private readonly sso: SsoService) {}

  @Get('methods')
  @Operation({
    id: 'getSignInMethods',
    summary: 'How can one sign in here?',
    permission: 'public',
    result: signInMethodsSchema,
  })
  methods(@Req() request: FastifyRequest) {
    return this.sso.methods(request);
  }

  @Post('sso/start')
  @Operation({ id: 'startSso', summary: 'Begin single sign-on', permission: 'public', result: ssoStartSchema, errors })
  start(@Req() request: FastifyRequest) {
    return this.sso.start(request);
  }

  @Post('sso/link')
  @Operation({
    id: 'startSsoLink',
    summary: 'Begin single sign-on, to link that identity to my user',
    permission: 'self',
    result: ssoStartSchema,
    errors,
  })
  link(@SignedIn() account: Account, @Req() request: FastifyRequest) {
    return this.sso.startLink(account, request);
  }

  @Post('sso/finish')
  @Operation({
    id: 'finishSso',
    summary: "Sign in with the provider's answer",
    permission: 'public',
    result: signInSchema,
    errors: ['sso_refused', 'sign_in_refused', 'route_disabled', 'too_many_requests'],
  })
  finish(@Body({ schema: ssoAnswerSchema }) answer: SsoAnswer, @Req() request: FastifyRequest) {
    return this.sso.finish(answer, request);
  }
}
