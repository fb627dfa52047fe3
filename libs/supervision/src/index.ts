export { backOffMs } from './back-off.ts';
export { ControlsService } from './controls.service.ts';
export type { Demand, Lease, Shortfall } from './demand.ts';
export { HubIdentity } from './hub-identity.ts';
export { Journal } from './journal.ts';
export { ReportsService, type InstanceReport } from './reports.service.ts';
export { isFailing, STATES, type State } from './states.ts';
export { SupervisionModule } from './supervision.module.ts';
export { Supervisor, type Connected } from './supervisor.ts';
