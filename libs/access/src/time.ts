import { z } from 'zod';

/** A moment in RFC 3339, with any offset. It comes out in UTC. */
export const timeSchema = z.iso
  .datetime({ offset: true, abort: true, error: 'must be a time such as 2027-01-31T12:00:00Z' })
  .overwrite((text) => new Date(text).toISOString());

/** Of a time in milliseconds since 1970, if there is one. */
export const timeOrNull = (ms: number | undefined): string | null =>
  ms === undefined ? null : new Date(ms).toISOString();
