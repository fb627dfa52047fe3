import { Module } from '@nestjs/common';
import { GroupsModule } from '@toolway/groups';
import { ServersModule } from '@toolway/servers';
import { SettingsModule } from '@toolway/settings';
import { RegistryClient } from './registry-client.ts';
import { RegistryController } from './registry.controller.ts';
import { RegistryService } from './registry.service.ts';

@Module({
  imports: [GroupsModule, ServersModule, SettingsModule],
  controllers: [RegistryController],
  providers: [RegistryClient, RegistryService],
})
export class RegistryModule {}
