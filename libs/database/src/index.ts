export { checkDatabase } from './check-database.ts';
export { DatabaseModule } from './database.module.ts';
export { Database } from './database.ts';
export { succeedsWithin } from './deadline.ts';
export { openDatabase, type DatabaseOptions } from './open-database.ts';
export { Secrets } from './secrets.ts';
