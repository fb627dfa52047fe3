export { ActivityModule } from './activity.module.ts';
export { CallLog } from './call-log.ts';
export { CallEntity, isFailure, type Outcome } from './call.entity.ts';
export type { Call } from './call.ts';
export { MissedSearchEntity } from './missed-searches/missed-search.entity.ts';
export { MissedSearches } from './missed-searches/missed-searches.ts';
export { Retention } from './retention.ts';
export { CallTotalEntity } from './statistics/call-total.entity.ts';
export { CallTotals } from './statistics/call-totals.ts';
