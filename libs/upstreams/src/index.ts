export { Connector } from './connector.ts';
export { Failure, FAILURE_CODES, type FailureCode } from './failure.ts';
export { listAll, type WholeList } from './list-all.ts';
export { ProcessLauncher } from './process-launcher.ts';
export { ProcessLedger } from './process-ledger.ts';
export { failureOf, TransportError } from './transport.ts';
export type { EraMemory, Handshake, Health, OpenOptions, Upstream } from './upstream.ts';
export { UpstreamsModule } from './upstreams.module.ts';
