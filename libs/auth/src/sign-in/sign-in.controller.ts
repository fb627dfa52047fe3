import { Body, Get, Post, Req } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Operation, Resource, SignedIn } from '@toolway/rest';
import type { FastifyRequest } from 'fastify';
import { sourceOf } from '../refusals.ts';
import {
  accountSchema,
  credentialsSchema,
  passwordChangeSchema,
  refreshSchema,
  signInSchema,
  type Credentials,
  type PasswordChange,
} from './sign-in.schema.ts';
import { SignInsService } from './sign-ins.service.ts';

@Resource('auth')
export class SignInController {
  constructor(private readonly signIns: SignInsService) {}

  @Post('login')
  @Operation({
    id: 'login',
    summary: 'Sign in',
    permission: 'public',
    result: signInSchema,
    errors: ['sign_in_refused', 'too_many_requests'],
  })
  login(@Body({ schema: credentialsSchema }) credentials: Credentials, @Req() request: FastifyRequest) {
    return this.signIns.signIn(credentials, sourceOf(request));
  }

  @Post('refresh')
  @Operation({
    id: 'refreshSignIn',
    summary: 'Renew a sign-in',
    permission: 'public',
    result: signInSchema,
    errors: ['token_refused'],
  })
  refresh(@Body({ schema: refreshSchema }) { refreshToken }: { refreshToken: string }) {
    return this.signIns.refresh(refreshToken);
  }

  @Post('logout')
  @Operation({ id: 'logout', summary: 'Sign out', permission: 'self', errors: ['wrong_state'] })
  logout(@SignedIn() account: Account) {
    return this.signIns.signOut(account);
  }

  @Get('me')
  @Operation({ id: 'getAccount', summary: 'Who am I, and what may I do?', permission: 'self', result: accountSchema })
  me(@SignedIn() account: Account) {
    return this.signIns.describe(account);
  }

  @Post('password')
  @Operation({
    id: 'changePassword',
    summary: 'Change my password, which ends my other sign-ins',
    permission: 'self',
    result: signInSchema,
    errors: ['too_many_requests'],
  })
  changePassword(@SignedIn() account: Account, @Body({ schema: passwordChangeSchema }) change: PasswordChange) {
    return this.signIns.changePassword(account, change);
  }
}
