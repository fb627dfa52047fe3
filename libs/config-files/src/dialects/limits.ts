import { callLimitsSchema, type CallLimits } from '@toolway/access';
import type { Item } from '../item.ts';
import { readStated } from './read-stated.ts';

const FIELDS = Object.keys(callLimitsSchema.unwrap().shape);

/** The `limits` of a server, a user or a key. */
export function readLimits(entry: Item): CallLimits | undefined {
  const limits = entry.get('limits');
  return limits.isUnset ? undefined : limits.check(callLimitsSchema, readStated(limits, FIELDS));
}
