export { VIA_HEADER } from './call-headers.ts';
export { Connector } from './connector.ts';
export { listAll, type WholeList } from './list-all.ts';
export { ProcessLauncher } from './process-launcher.ts';
export type { Era, EraMemory, Handshake, OpenOptions, Upstream } from './upstream.ts';
export { UpstreamsModule } from './upstreams.module.ts';
export { MissingValueError } from './variables.ts';
