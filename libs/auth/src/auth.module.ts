import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { ChangesModule } from '@toolway/changes';
import { SettingsModule } from '@toolway/settings';
import { AuthGuard } from './auth.guard.ts';
import { FirstRunService } from './first-run.service.ts';
import { HostPolicyService } from './host-policy.service.ts';
import { KeysService } from './keys.service.ts';
import { PrincipalsService } from './principals.service.ts';
import { UsersService } from './users.service.ts';

const services = [UsersService, KeysService, PrincipalsService, HostPolicyService, FirstRunService];

@Module({
  imports: [ChangesModule, SettingsModule],
  providers: [...services, { provide: APP_GUARD, useClass: AuthGuard }],
  exports: services,
})
export class AuthModule {}
