import { Injectable } from '@nestjs/common';
import { ChangesService } from '@toolway/changes';
import { Environment, Logger } from '@toolway/environment';
import { SettingsService } from './settings.service.ts';

/** Keeps the logger at the level of its setting, unless the environment names one. */
@Injectable()
export class LogLevel {
  constructor(changes: ChangesService, settings: SettingsService, environment: Environment, logger: Logger) {
    changes.events.on('reloaded', () => (logger.level = environment.logLevel ?? settings.current['logging.level']));
  }
}
