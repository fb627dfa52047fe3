import type { z } from 'zod';
import { wordIssue } from './issue-wording.ts';

/** Every code that Toolway answers with, and its HTTP status. docs/errors.md explains each. */
export const ERROR_STATUS = {
  invalid_value: 400,
  invalid_request: 400,
  session_required: 400,
  callback_refused: 400,
  unsupported_revision: 400,
  key_required: 401,
  key_refused: 401,
  token_required: 401,
  token_refused: 401,
  sign_in_refused: 401,
  sso_refused: 401,
  forbidden: 403,
  host_refused: 403,
  network_refused: 403,
  origin_refused: 403,
  route_disabled: 403,
  not_found: 404,
  unknown_endpoint: 404,
  unknown_session: 404,
  method_not_allowed: 405,
  not_acceptable: 406,
  already_exists: 409,
  ambiguous_name: 409,
  in_use: 409,
  last_admin: 409,
  wrong_state: 409,
  precondition_failed: 412,
  request_too_large: 413,
  unsupported_media_type: 415,
  server_not_ready: 424,
  call_failed: 424,
  provider_failed: 424,
  registry_failed: 424,
  too_many_requests: 429,
  headers_too_large: 431,
  internal_error: 500,
  too_many_sessions: 503,
  not_ready: 503,
  database_unavailable: 503,
  replica_unreachable: 503,
  disk_full: 507,
  loop_detected: 508,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** A refusal that a user is shown. Its message says what failed, why, and what to do. */
export class HubError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
    /** More members of the problem that a REST client is sent. */
    readonly members: object = {},
  ) {
    super(message);
  }

  get status(): number {
    return ERROR_STATUS[this.code];
  }
}

const MAX_FAULTS = 20;
const MAX_FIELD_LENGTH = 200;

export interface Fault {
  /** A path with dots. Empty for the input as a whole. */
  readonly field: string;
  readonly detail: string;
  /** The bound that a number has passed. */
  readonly min?: number;
  readonly max?: number;
}

export function invalid(faults: readonly Fault[]): HubError {
  const errors = faults
    .slice(0, MAX_FAULTS)
    .map(({ field, detail, min, max }) => ({ field: field.slice(0, MAX_FIELD_LENGTH), detail, min, max }));
  const message = errors.map(({ field, detail }) => (field ? `${field}: ${detail}` : detail)).join('; ');
  return new HubError('invalid_value', message, {}, { errors });
}

function boundOf(issue: z.core.$ZodIssue): Pick<Fault, 'min' | 'max'> {
  if (issue.code !== 'too_small' && issue.code !== 'too_big') return {};
  if (!issue.inclusive || (issue.origin !== 'number' && issue.origin !== 'int')) return {};
  return issue.code === 'too_small' ? { min: Number(issue.minimum) } : { max: Number(issue.maximum) };
}

/** Parses input, or throws an `invalid_value` that names each faulty field. */
export function validated<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const parsed = schema.safeParse(input, { error: wordIssue });
  if (parsed.success) return parsed.data;
  throw invalid(
    parsed.error.issues.map((issue) => ({ field: issue.path.join('.'), detail: issue.message, ...boundOf(issue) })),
  );
}
