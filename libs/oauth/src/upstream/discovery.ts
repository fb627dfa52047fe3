import { Injectable } from '@nestjs/common';
import { BoundedFetch } from '../fetch/bounded-fetch.ts';
import { sdk, type Authority, type Challenge } from './grant.ts';
import { trustedBy, type RemoteServer } from './remote-server.ts';

const PROBE = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'tools/list' });
const PROBE_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

/** The server publishes nothing about OAuth. */
export class NoAuthority extends Error {}

export async function challengeIn(header: string | undefined): Promise<Challenge & { error?: string | undefined }> {
  const { extractWWWAuthenticateParams } = await sdk();
  const response = new Response(null, { headers: { 'www-authenticate': header ?? '' } });
  const { resourceMetadataUrl, scope, error } = extractWWWAuthenticateParams(response);
  return { resourceMetadataUrl: resourceMetadataUrl?.href, scope, error };
}

/** Finds a server's authorization server, by the spec's "Authorization Server Discovery". */
@Injectable()
export class Discovery {
  constructor(private readonly fetches: BoundedFetch) {}

  /** What the server answers a stranger. Empty if that is no challenge. */
  async challengeOf({ url, headers }: RemoteServer): Promise<Challenge> {
    const request = { method: 'POST', headers: { ...headers, ...PROBE_HEADERS }, body: PROBE };
    const response = await this.fetches
      .trusting(url)(url, request)
      .catch(() => undefined);
    return challengeIn(response?.headers.get('www-authenticate') ?? undefined);
  }

  async authorityOf(server: RemoteServer, challenge: Challenge): Promise<Authority> {
    const client = await sdk();
    const { issuer: presetIssuer, authorizationEndpoint, tokenEndpoint, resource } = server.oauth ?? {};
    const fetchFn = this.fetches.trusting(...trustedBy(server));
    // A key in the query is no business of the metadata's address.
    const url = new URL(server.url.replace(/[?#].*/s, ''));
    const { resourceMetadataUrl } = challenge;
    const own = await client
      .discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl }, fetchFn)
      .catch((error: unknown) => {
        if (error instanceof TypeError && !presetIssuer && !tokenEndpoint) throw error;
      });
    if (
      own &&
      !resource &&
      !client.checkResourceAllowed({ requestedResource: url, configuredResource: own.resource })
    ) {
      throw new Error(`the server's metadata is for another resource, ${own.resource}`);
    }

    const address =
      presetIssuer ?? (tokenEndpoint ? new URL(tokenEndpoint).origin : (own?.authorization_servers?.[0] ?? url.origin));
    const published =
      tokenEndpoint && !presetIssuer
        ? undefined
        : await client.discoverAuthorizationServerMetadata(address, { fetchFn });
    if (!published && !tokenEndpoint)
      throw new NoAuthority(
        `${address} publishes no OAuth metadata. An admin can name its endpoints in the server's "oauth"`,
      );
    const metadata = {
      issuer: address,
      response_types_supported: ['code'],
      ...published,
      authorization_endpoint: authorizationEndpoint ?? published?.authorization_endpoint ?? '',
      token_endpoint: tokenEndpoint ?? published?.token_endpoint ?? '',
    };
    return { issuer: metadata.issuer, metadata, resource: resource ?? own?.resource, scopes: own?.scopes_supported };
  }
}
