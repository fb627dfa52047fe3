export { prepareDataDirectory } from './data-directory.ts';
export { EnvironmentModule } from './environment.module.ts';
export {
  Environment,
  isHubVariable,
  isInheritable,
  type FileAddress,
  type StartFlags,
  type Variables,
} from './environment.ts';
export { describeError, StartupError } from './errors.ts';
export { ProxyError } from './forward-proxy.ts';
export type { TailLine } from './log-tail.ts';
export { createLogger, Logger } from './logger.ts';
export { OutboundHttp, readResponse, type OutboundRequest, type OutboundResponse } from './outbound-http.ts';
export { portFaultOf, probePort } from './port.ts';
export { mapInSlices } from './slices.ts';
export { VERSION } from './version.ts';
export { guardWasmThreads } from './wasm-threads.ts';
