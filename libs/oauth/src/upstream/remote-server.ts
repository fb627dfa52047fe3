import { HubError } from '@toolway/access';
import type { Variables } from '@toolway/environment';
import {
  connectionOf,
  instancesOf,
  isRemote,
  isWebAddress,
  resolvePlaceholders,
  type RemoteConnection,
  type Server,
} from '@toolway/servers';

/** A server as it is reached now, with its variables filled in. */
export type RemoteServer = Pick<RemoteConnection, 'type' | 'url' | 'headers' | 'oauth'>;

/** One sign-in serves all its instances, and is made at the first. */
export function remoteServerOf(server: Server, variables: Variables): RemoteServer {
  const instances = instancesOf(server);
  const first = instances.find(({ enabled }) => enabled) ?? instances[0];
  const { resolved, missing } = resolvePlaceholders(
    first ? connectionOf(server.connection, first) : server.connection,
    variables,
  );
  if (!isRemote(resolved)) throw new HubError('wrong_state', 'Only a server that has a "url" is signed in to.');
  if (missing.length > 0 || !isWebAddress(resolved.url)) {
    throw new HubError('wrong_state', 'The server lacks a value that an admin must supply. Its status names it.');
  }
  return resolved;
}

/** The addresses that an admin has written, which may be private. */
export const trustedBy = ({ url, oauth }: RemoteServer): (string | undefined)[] => [
  url,
  oauth?.issuer,
  oauth?.authorizationEndpoint,
  oauth?.tokenEndpoint,
];
