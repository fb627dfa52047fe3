import { Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { LogLevel } from './log-level.ts';
import { SettingsService } from './settings.service.ts';

@Module({ imports: [ChangesModule], providers: [SettingsService, LogLevel], exports: [SettingsService] })
export class SettingsModule {}
