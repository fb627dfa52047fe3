export { backOffMs } from './back-off.ts';
export { HubIdentity } from './hub-identity.ts';
export type { InstanceStatus } from './instance.ts';
export { SupervisionModule } from './supervision.module.ts';
export { Supervisor } from './supervisor.ts';
