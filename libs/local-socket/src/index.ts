// The `toolway` command loads this on every run, so it imports nothing but Node's own modules.
export * from './control.ts';
export { announce, readRecords, reserve, withdraw, type HubRecord } from './records.ts';
