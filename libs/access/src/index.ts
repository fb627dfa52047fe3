export { can, type Account, type Actor } from './account.ts';
export { callLimitsSchema, type CallLimits, type Limited } from './call-limits.ts';
export { ERROR_STATUS, HubError, invalid, validated, type ErrorCode, type Fault } from './hub-error.ts';
export * from './permission.ts';
export {
  GRANT_ALL,
  NOBODY,
  grantSchema,
  opens,
  principalOf,
  unionOf,
  type Grant,
  type Principal,
} from './principal.ts';
export { timeOrNull, timeSchema } from './time.ts';
export { wordIssue } from './issue-wording.ts';
