import { VERSION } from '@toolway/environment';
import {
  isJsonObject,
  isLegacyRevision,
  LATEST_LEGACY_REVISION,
  LEGACY_REVISIONS,
  toJsonText,
  type Reply,
} from '@toolway/protocol';
import type { Handshake } from './upstream.ts';

export const INITIALIZE_PARAMS = toJsonText({
  protocolVersion: LATEST_LEGACY_REVISION,
  capabilities: {},
  clientInfo: { name: 'toolway', version: VERSION },
});

/** Reads the reply to `initialize`, or throws why the server cannot be used. */
export function readHandshake({ kind, value, text }: Reply): Handshake {
  if (kind === 'error') {
    throw new Error(`The server refused to initialize: ${typeof value.message === 'string' ? value.message : text}`);
  }
  const { protocolVersion, capabilities, serverInfo, instructions } = value;
  if (!isLegacyRevision(protocolVersion)) {
    const named = typeof protocolVersion === 'string' ? `speaks MCP revision ${protocolVersion}` : 'names no revision';
    throw new Error(
      `The server ${named}, and Toolway speaks ${LEGACY_REVISIONS.join(', ')}. Update the server or Toolway, whichever is older.`,
    );
  }
  return {
    revision: protocolVersion,
    capabilities: isJsonObject(capabilities) ? capabilities : {},
    serverInfo: isJsonObject(serverInfo) ? serverInfo : {},
    instructions: typeof instructions === 'string' ? instructions : undefined,
  };
}
