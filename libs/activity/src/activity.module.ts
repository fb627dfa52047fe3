import { Module } from '@nestjs/common';
import { SettingsModule } from '@toolway/settings';
import { CallLog } from './call-log.ts';
import { Retention } from './retention.ts';

@Module({ imports: [SettingsModule], providers: [CallLog, Retention], exports: [CallLog, Retention] })
export class ActivityModule {}
