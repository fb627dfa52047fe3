export { ERROR_STATUS, HubError, validated, type ErrorCode } from './hub-error.ts';
export { Permission } from './permission.ts';
export { GRANT_ALL, grantSchema, principalOf, type Grant, type Principal } from './principal.ts';
