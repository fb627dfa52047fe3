import type { IncomingHttpHeaders } from 'node:http';
import { HubError } from '@toolway/access';
import {
  isLegacyRevision,
  LATEST_LEGACY_REVISION,
  LEGACY_REVISIONS,
  RpcCode,
  RpcError,
  type JsonObject,
  type Request,
  type Revision,
} from '@toolway/protocol';
import type { Settings } from '@toolway/settings';
import { z } from 'zod';
import { MalformedMessage } from './read-messages.ts';

const flag = z.object({}).optional().catch(undefined);
const flags = (...names: string[]) =>
  z
    .object(Object.fromEntries(names.map((name) => [name, flag])))
    .optional()
    .catch(undefined);

/** Those that the hub can act on. They travel in the session's id, which must stay short. */
const carriedCapabilities = z
  .object({
    elicitation: flags('form', 'url'),
    sampling: flags('context', 'tools'),
    roots: flag,
    extensions: z
      .object({ 'io.modelcontextprotocol/ui': z.object({ mimeTypes: z.array(z.string().max(64)).max(4) }) })
      .optional()
      .catch(undefined),
  })
  .catch({});

/** The header decides, then the User-Agent rules, then the default. */
export function isStateless(headers: IncomingHttpHeaders, settings: Settings): boolean {
  const asked = headers['x-mcp-session-mode'];
  if (asked) {
    const mode = String(asked).toLowerCase();
    if (mode === 'stateless' || mode === 'stateful') return mode === 'stateless';
    throw new HubError('invalid_request', 'The header x-mcp-session-mode must be "stateful" or "stateless".');
  }
  const matches = (part: string): boolean => (headers['user-agent'] ?? '').toLowerCase().includes(part.toLowerCase());
  if (settings['sessions.statelessUserAgents'].some(matches)) return true;
  return !settings['sessions.statefulUserAgents'].some(matches) && settings['sessions.defaultMode'] === 'stateless';
}

export function revisionInHeader({ 'mcp-protocol-version': revision }: IncomingHttpHeaders): Revision | undefined {
  if (revision === undefined || isLegacyRevision(revision)) return revision;
  throw new HubError(
    'unsupported_revision',
    `The header MCP-Protocol-Version must be one of ${LEGACY_REVISIONS.join(', ')}.`,
  );
}

/** An `initialize` is answered with the revision that it asks for, if the hub speaks that. */
export function agreedTerms({ id, params }: Request): { revision: Revision; capabilities: JsonObject } {
  const { protocolVersion: asked, capabilities } = params.value;
  if (typeof asked !== 'string') {
    throw new MalformedMessage(new RpcError(RpcCode.InvalidParams, '"protocolVersion" must be a string.'), id);
  }
  return {
    revision: isLegacyRevision(asked) ? asked : LATEST_LEGACY_REVISION,
    capabilities: carriedCapabilities.parse(capabilities),
  };
}
