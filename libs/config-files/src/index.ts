export { AppliedFileEntity } from './applied-file.entity.ts';
export { ConfigFilesModule } from './config-files.module.ts';
export { ConfigFilesService, type ApplyResult } from './config-files.service.ts';
export { databaseUrlIn } from './database-url.ts';
export { locateConfigFile, type ConfigLocation } from './locate-config-file.ts';
export { readConfigFile, type ConfigFile } from './read-config-file.ts';
