import type { IncomingHttpHeaders } from 'node:http';
import { HubError } from '@toolway/access';
import {
  isLegacyRevision,
  LATEST_LEGACY_REVISION,
  LEGACY_REVISIONS,
  RpcCode,
  RpcError,
  type Request,
  type Revision,
} from '@toolway/protocol';
import type { Settings } from '@toolway/settings';
import { MalformedMessage, type Posted } from './read-messages.ts';

/** The header decides, then the User-Agent rules, then the default. */
export function isStateless(headers: IncomingHttpHeaders, settings: Settings): boolean {
  const asked = headers['x-mcp-session-mode'];
  if (asked) {
    const mode = String(asked).toLowerCase();
    if (mode === 'stateless' || mode === 'stateful') return mode === 'stateless';
    throw new HubError('invalid_request', 'The header x-mcp-session-mode must be "stateful" or "stateless".');
  }
  const matches = (part: string): boolean => (headers['user-agent'] ?? '').toLowerCase().includes(part.toLowerCase());
  if (settings['sessions.statefulUserAgents'].some(matches)) return false;
  return settings['sessions.statelessUserAgents'].some(matches) || settings['sessions.defaultMode'] === 'stateless';
}

export function revisionInHeader({ 'mcp-protocol-version': revision }: IncomingHttpHeaders): Revision | undefined {
  if (revision === undefined || isLegacyRevision(revision)) return revision;
  throw new HubError(
    'unsupported_revision',
    `The header MCP-Protocol-Version must be one of ${LEGACY_REVISIONS.join(', ')}.`,
  );
}

/** The revision to answer an `initialize` with: the one asked for, if the hub speaks it. */
export function agreedRevision(initialize: Posted): Revision {
  const { id, params } = initialize as Request;
  const asked = params.value.protocolVersion;
  if (typeof asked === 'string') return isLegacyRevision(asked) ? asked : LATEST_LEGACY_REVISION;
  throw new MalformedMessage(new RpcError(RpcCode.InvalidParams, '"protocolVersion" must be a string.'), id);
}
