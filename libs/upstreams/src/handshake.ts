import {
  isJsonObject,
  isLegacyRevision,
  LATEST_LEGACY_REVISION,
  Meta,
  MODERN_REVISION,
  REVISIONS,
  RpcCode,
  toJsonText,
  type JsonObject,
  type Reply,
  type Revision,
} from '@toolway/protocol';
import { CLIENT_INFO } from './client-role.ts';
import { bareModernParams } from './era-params.ts';
import type { Link } from './link.ts';
import type { Handshake } from './upstream.ts';

/** The server answered a greeting, and turned it down. */
export class GreetingRefused extends Error {}

/** The server has no revision in common with the hub. */
export class RevisionMismatch extends GreetingRefused {
  constructor(spoken: unknown) {
    const revisions = [spoken].flat().filter((one) => typeof one === 'string');
    super(
      `The server ${revisions.length > 0 ? `speaks MCP revision ${revisions.join(', ')}` : 'names no revision'}, ` +
        `and Toolway speaks ${REVISIONS.join(', ')}.`,
    );
  }
}

const objectIn = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
const wordsOf = ({ value, text }: Reply): string => `"${typeof value.message === 'string' ? value.message : text}".`;

const handshakeOf = (revision: Revision, result: JsonObject, serverInfo: unknown): Handshake => ({
  revision,
  capabilities: objectIn(result.capabilities),
  serverInfo: objectIn(serverInfo),
  instructions: typeof result.instructions === 'string' ? result.instructions : undefined,
});

/** The legacy greeting. Throws why the server cannot be used. */
export async function initialize(link: Link): Promise<Handshake> {
  const { legacyCapabilities: capabilities } = link.owner.role;
  const params = toJsonText({ protocolVersion: LATEST_LEGACY_REVISION, capabilities, clientInfo: CLIENT_INFO });
  const reply = await link.greetWith('initialize', params);
  if (reply.kind === 'error') throw new GreetingRefused(`The server refused to initialize: ${wordsOf(reply)}`);
  const { protocolVersion, serverInfo } = reply.value;
  if (!isLegacyRevision(protocolVersion)) throw new RevisionMismatch(protocolVersion);
  return handshakeOf(protocolVersion, reply.value, serverInfo);
}

/** The modern greeting. Throws why the server cannot be used in that era. */
export async function discover(link: Link): Promise<Handshake> {
  const ask = (): Promise<Reply> => link.greetWith('server/discover', bareModernParams(link.owner.role));
  const reply = await ask();
  const { code, data } = reply.value;
  // The spec's "Versioning": ask again in a revision that the refusal names. A server in mid-upgrade may name this one.
  const isOffered = code === RpcCode.UnsupportedRevision && [objectIn(data).supported].flat().includes(MODERN_REVISION);
  return readDiscovery(isOffered ? await ask() : reply);
}

export function readDiscovery(reply: Reply): Handshake {
  const { code, data, supportedVersions, _meta } = reply.value;
  const spoken = code === RpcCode.UnsupportedRevision ? objectIn(data).supported : supportedVersions;
  if (Array.isArray(spoken)) {
    if (reply.kind === 'result' && spoken.includes(MODERN_REVISION)) {
      return handshakeOf(MODERN_REVISION, reply.value, objectIn(_meta)[Meta.serverInfo]);
    }
    if (!spoken.some(isLegacyRevision)) throw new RevisionMismatch(spoken);
  }
  throw new GreetingRefused(`The server does not take MCP revision ${MODERN_REVISION}. It said: ${wordsOf(reply)}`);
}
