import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { ChangesModule } from '@toolway/changes';
import { SettingsModule } from '@toolway/settings';
import { AccountsService } from './accounts.service.ts';
import { ApiTokensService } from './api-tokens.service.ts';
import { AuthGuard } from './auth.guard.ts';
import { FirstRunService } from './first-run.service.ts';
import { HostPolicyService } from './host-policy.service.ts';
import { KeysService } from './keys.service.ts';
import { LastUses } from './last-uses.ts';
import { Passwords } from './passwords.ts';
import { PrincipalsService } from './principals.service.ts';
import { Refusals } from './refusals.ts';
import { RosterService } from './roster.service.ts';
import { Jwts, JwtStrategy } from './sign-in/jwt.ts';
import { SignInController } from './sign-in/sign-in.controller.ts';
import { SignInsService } from './sign-in/sign-ins.service.ts';
import { Throttle } from './sign-in/throttle.ts';
import { TeamsService } from './teams.service.ts';
import { UsersService } from './users.service.ts';

const STORES = [UsersService, TeamsService, KeysService, ApiTokensService, RosterService, LastUses];
const EXPORTED = [
  ...STORES,
  PrincipalsService,
  HostPolicyService,
  FirstRunService,
  Passwords,
  Refusals,
  SignInsService,
  Throttle,
];
const SIGN_IN = [AccountsService, Jwts, JwtStrategy];

@Module({
  imports: [ChangesModule, SettingsModule],
  controllers: [SignInController],
  providers: [...EXPORTED, ...SIGN_IN, { provide: APP_GUARD, useClass: AuthGuard }],
  exports: EXPORTED,
})
export class AuthModule {}
