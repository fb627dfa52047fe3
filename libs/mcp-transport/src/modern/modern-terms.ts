import type { IncomingHttpHeaders } from 'node:http';
import {
  decodeHeader,
  isJsonObject,
  isLegacyRevision,
  isLogLevel,
  LOG_LEVELS,
  Meta,
  MODERN_REVISION,
  NAME_FIELDS,
  RpcCode,
  RpcError,
  type Notification,
  type Request,
} from '@toolway/protocol';
import type { Terms } from '../open-request.ts';
import { isInitialize, MalformedMessage, type Posted } from '../read-messages.ts';

const VERSION_HEADER = 'mcp-protocol-version';
const MAX_QUOTED_LENGTH = 100;

/** A message is modern by its `_meta`, or by a header that names no legacy revision. */
export function isModernMessage(posted: Posted, headers: IncomingHttpHeaders): posted is Request | Notification {
  if (Array.isArray(posted) || (posted.kind !== 'request' && posted.kind !== 'notification')) return false;
  const meta = posted.params.value._meta;
  if (isJsonObject(meta) && meta[Meta.revision] !== undefined) return true;
  const named = headers[VERSION_HEADER];
  return named !== undefined && !isLegacyRevision(named) && !isInitialize(posted);
}

/** What a modern request says of its client. Throws the spec's error where that is missing or the headers differ. */
export function modernTerms({ id, method, params: { value } }: Request, headers: IncomingHttpHeaders): Terms {
  const fault = (code: number, message: string, data?: unknown) =>
    new MalformedMessage(new RpcError(code, message, data), id);
  const meta = isJsonObject(value._meta) ? value._meta : {};
  const { [Meta.revision]: revision, [Meta.capabilities]: capabilities, [Meta.logLevel]: logLevel } = meta;
  const named = headers[VERSION_HEADER];

  if (typeof revision === 'string' && named !== revision) {
    throw fault(RpcCode.HeaderMismatch, 'The header MCP-Protocol-Version must name the revision that "_meta" does.');
  }
  if (named !== undefined && named !== MODERN_REVISION) {
    const requested = String(named).slice(0, MAX_QUOTED_LENGTH);
    const message = `Unsupported protocol version. Use ${MODERN_REVISION}, or "initialize" for an earlier one.`;
    throw fault(RpcCode.UnsupportedRevision, message, { supported: [MODERN_REVISION], requested });
  }
  if (typeof revision !== 'string' || !isJsonObject(capabilities)) {
    throw fault(RpcCode.InvalidParams, `"_meta" must have "${Meta.revision}" and "${Meta.capabilities}".`);
  }
  if (logLevel !== undefined && !isLogLevel(logLevel)) {
    throw fault(RpcCode.InvalidParams, `"${Meta.logLevel}" must be one of ${LOG_LEVELS.join(', ')}.`);
  }
  if (headers['mcp-method'] !== method)
    throw fault(RpcCode.HeaderMismatch, 'The header Mcp-Method must mirror "method".');
  const field = NAME_FIELDS.get(method);
  const name = headers['mcp-name'];
  if (field && typeof value[field] === 'string' && (typeof name !== 'string' || decodeHeader(name) !== value[field])) {
    throw fault(RpcCode.HeaderMismatch, `The header Mcp-Name must mirror "${field}".`);
  }
  return { revision: MODERN_REVISION, capabilities, logLevel };
}
