import { STATUS_CODES } from 'node:http';
import { ERROR_STATUS, type ErrorCode, type HubError } from '@toolway/access';
import { z } from 'zod';

/** RFC 9457. */
export const problemSchema = z
  .object({
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]),
    detail: z.string(),
    errors: z
      .array(
        z.object({ field: z.string(), detail: z.string(), min: z.number().optional(), max: z.number().optional() }),
      )
      .optional()
      .describe('With `invalid_value`: each faulty field, as a path with dots.'),
    usedBy: z
      .array(z.object({ kind: z.string(), name: z.string() }))
      .optional()
      .describe('With `in_use`.'),
  })
  .meta({ id: 'Problem' });

export const problemOf = ({ status, code, message, members }: HubError): z.output<typeof problemSchema> => ({
  title: STATUS_CODES[status] ?? '',
  status,
  code,
  detail: message,
  ...members,
});
