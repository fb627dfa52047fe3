export type { Label, Operation, Service } from './operation.ts';
export { readService } from './read-service.ts';
export { headersOf, queryOf, requestOf, type Site } from './request.ts';
export { resultOf as toolResultOf } from './result.ts';
export { ArgumentError, written } from './values.ts';
