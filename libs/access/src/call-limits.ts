import { z } from 'zod';

const calls = z.int('must be a whole number').min(1, 'must be at least 1').max(1e9).optional();

/** How much a key, a user or a server may be called. What is left out has no limit. */
export const callLimitsSchema = z.object({ callsPerMinute: calls, callsPerDay: calls }).default({});

export type CallLimits = z.output<typeof callLimitsSchema>;

/** Whose calls are counted together. */
export interface Limited {
  readonly id: string;
  readonly name: string;
  readonly limits: CallLimits;
}
