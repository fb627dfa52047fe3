export { ActivityModule } from './activity.module.ts';
export { CallLog } from './call-log.ts';
export { CallEntity, type Outcome } from './call.entity.ts';
export type { Call } from './call.ts';
export { Retention } from './retention.ts';
