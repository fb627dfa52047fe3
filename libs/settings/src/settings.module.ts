import { Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { SettingsService } from './settings.service.ts';

@Module({ imports: [ChangesModule], providers: [SettingsService], exports: [SettingsService] })
export class SettingsModule {}
