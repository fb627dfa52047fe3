export { attributesOf, endingOf, endingOfRequest } from './mcp-spans.ts';
export { idsOf, idsOfHttp, REQUEST_ID_HEADER, requestIdOf, type TracedRequest } from './request-ids.ts';
export type { Span, Tracer } from './tracer.ts';
export { TracingModule } from './tracing.module.ts';
export { Tracing } from './tracing.ts';
