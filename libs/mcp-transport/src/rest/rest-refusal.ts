import { HubError } from '@toolway/access';
import { UnknownNameError } from '@toolway/dispatch';
import { isJsonObject, RpcCode, type RpcError } from '@toolway/protocol';

/** A call's error as a REST client gets it. Never a 5xx: a proxy may send such a request again, and the call may have run. */
export function restRefusalOf(error: Pick<RpcError, 'code' | 'message' | 'data'>): HubError {
  const { code, message, data } = error;
  if (code === RpcCode.Limited || code === RpcCode.Refused) {
    const waitMs = isJsonObject(data) && typeof data.retryAfterMs === 'number' ? data.retryAfterMs : 1000;
    return new HubError('too_many_requests', message, { 'retry-after': String(Math.ceil(waitMs / 1000)) });
  }
  if (error instanceof UnknownNameError)
    return new HubError(error.candidates.length > 0 ? 'ambiguous_name' : 'not_found', message);
  if (code === RpcCode.ResourceNotFound) return new HubError('not_found', message);
  return new HubError(code === RpcCode.InvalidParams ? 'invalid_value' : 'call_failed', message);
}
