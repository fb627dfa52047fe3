import type { Fault } from '@toolway/access';
import { CommandError, EXIT, type ExitCode } from '../failure.ts';
import { isObject } from '../input/json-argument.ts';
import type { Incoming } from './send.ts';

const EXIT_BY_STATUS: Record<number, ExitCode> = {
  400: EXIT.usage,
  401: EXIT.refused,
  403: EXIT.refused,
  404: EXIT.notFound,
};

const NEEDS_TOKEN =
  "An API token is required. Give it in TOOLWAY_TOKEN or with --token; `toolway tokens add` makes one on the hub's machine.";

/** What the hub said, by its stable code. */
export class Refusal extends CommandError {
  constructor(
    message: string,
    status: number,
    readonly code: string,
    /** Of an `invalid_value`. */
    readonly faults: readonly Fault[] = [],
  ) {
    super(message, EXIT_BY_STATUS[status]);
  }
}

export function parsedOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function noHubAt(url: string, cause: string): CommandError {
  const also = cause.includes('certificate') ? 'and name a private CA in NODE_EXTRA_CA_CERTS' : 'with its BASE_PATH';
  return new CommandError(`No hub answers at ${url} (${cause}). Check the address, ${also}.`, EXIT.noHub);
}

/** Node reports a host whose addresses all refused with no message. */
export const causeOf = (error: unknown): string =>
  (error as Error).message || ((error as NodeJS.ErrnoException).code ?? 'no connection');

export function rpcErrorIn(text: string): { message: string; code: string } | undefined {
  const body = parsedOrNothing(text);
  const { message, code, data } = isObject(body) && isObject(body.error) ? body.error : {};
  if (typeof message !== 'string' || typeof code !== 'number') return undefined;
  return { message, code: isObject(data) ? String(data.code) : 'invalid_request' };
}

/** REST routes refuse with a problem, and MCP routes in JSON-RPC. Anything else comes from a proxy or another program. */
export function refusalOf({ status, headers }: Incoming, text: string, url: string): CommandError {
  const error = rpcErrorIn(text);
  if (error) return new Refusal(error.message, status, error.code);
  const body = parsedOrNothing(text);
  const { code, detail, errors } = isObject(body) ? body : {};
  if (typeof code !== 'string' || typeof detail !== 'string') {
    return noHubAt(url, headers.location ? `it redirects to ${headers.location}` : `HTTP ${status}`);
  }
  if (code === 'token_required') return new Refusal(NEEDS_TOKEN, status, code);
  if (detail.startsWith('There is no such route')) return noHubAt(url, 'it has no such route');
  return new Refusal(
    detail.replaceAll('?force=true', '--force'),
    status,
    code,
    Array.isArray(errors) ? (errors as Fault[]) : [],
  );
}
