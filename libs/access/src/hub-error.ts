import type { z } from 'zod';

/** Every code that Toolway answers with, and its HTTP status. docs/errors.md explains each. */
export const ERROR_STATUS = {
  invalid_value: 400,
  invalid_request: 400,
  session_required: 400,
  unsupported_revision: 400,
  key_required: 401,
  key_refused: 401,
  forbidden: 403,
  host_refused: 403,
  origin_refused: 403,
  route_disabled: 403,
  not_found: 404,
  unknown_endpoint: 404,
  unknown_session: 404,
  method_not_allowed: 405,
  not_acceptable: 406,
  already_exists: 409,
  request_too_large: 413,
  unsupported_media_type: 415,
  internal_error: 500,
  too_many_sessions: 503,
  not_ready: 503,
  loop_detected: 508,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** A refusal that a user is shown. Its message says what failed, why, and what to do. */
export class HubError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }

  get status(): number {
    return ERROR_STATUS[this.code];
  }
}

/** Parses input, or throws an `invalid_value` that names each faulty field. */
export function validated<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) =>
    path.length ? `${path.join('.')}: ${message}` : message,
  );
  throw new HubError('invalid_value', faults.join('; '));
}
