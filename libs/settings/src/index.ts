export { locksOn, type SettingsInForce } from './locks.ts';
export { SettingEntity } from './setting.entity.ts';
export { SettingsModule } from './settings.module.ts';
export * from './settings.schema.ts';
export { SettingsService } from './settings.service.ts';
