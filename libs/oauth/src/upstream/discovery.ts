import type { AuthorizationServerMetadata, OAuthProtectedResourceMetadata } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { BoundedFetch } from '../fetch/bounded-fetch.ts';
import { sdk, type Authority, type Challenge } from './grant.ts';
import { trustedBy, type RemoteServer } from './remote-server.ts';

const PROBE = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'tools/list' });
const PROBE_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
/** As `oauth.resource`, for an authorization server that refuses the parameter. */
const NO_RESOURCE = 'none';
/** How the SDK words a status that says nothing of whether there is a document. */
const PASSING_FAULT = /^HTTP (429|5\d\d) /;

/** The server publishes nothing about OAuth. */
export class NoAuthority extends Error {}

export interface DiscoveryOptions {
  /** The issuer to stay with, if the server names it among several. */
  readonly issuer?: string | undefined;
  /** For when it is known that the server uses OAuth, though it may publish nothing. */
  readonly mayGuess?: boolean;
}

export async function challengeIn(header: string | undefined): Promise<Challenge & { error?: string | undefined }> {
  const { extractWWWAuthenticateParams } = await sdk();
  // The SDK reads only the first of several challenges.
  const bearer = /(?:^|,)\s*(Bearer\s.*)/i.exec(header ?? '')?.[1];
  const response = new Response(null, { headers: { 'www-authenticate': bearer ?? '' } });
  const { resourceMetadataUrl, scope, error } = extractWWWAuthenticateParams(response);
  return { resourceMetadataUrl: resourceMetadataUrl?.href, scope, error };
}

/** A key in the query is no business of an authorization server's. */
function canonicalUrlOf({ url }: RemoteServer): string {
  const { origin, pathname } = new URL(url);
  return pathname === '/' ? origin : origin + pathname;
}

/** Revision 2025-03-26, "Fallbacks for Servers without Metadata Discovery". It demands PKCE of every server. */
const defaultsAt = (origin: string): AuthorizationServerMetadata => ({
  issuer: origin,
  authorization_endpoint: `${origin}/authorize`,
  token_endpoint: `${origin}/token`,
  registration_endpoint: `${origin}/register`,
  response_types_supported: ['code'],
  code_challenge_methods_supported: ['S256'],
});

export const noMetadataAt = (address: string): string =>
  `${address} publishes no OAuth metadata. An admin can name its endpoints in the server's "oauth"`;

/** Finds a server's authorization server, by the spec's "Authorization Server Discovery". */
@Injectable()
export class Discovery {
  constructor(private readonly fetches: BoundedFetch) {}

  /** What the server answers a stranger. Empty if that is no challenge. */
  async challengeOf({ type, url, headers }: RemoteServer): Promise<Challenge> {
    // To a REST service, the probe could be a request to create something.
    if (type === 'openapi') return {};
    const fetch = this.fetches.trusting(url);
    const response = await fetch(url, { method: 'POST', headers: { ...headers, ...PROBE_HEADERS }, body: PROBE })
      // An SSE server's address is for GET alone.
      .then((first) =>
        [404, 405].includes(first.status)
          ? fetch(url, { headers: { ...headers, accept: 'text/event-stream' } })
          : first,
      )
      .catch(() => undefined);
    return challengeIn(response?.headers.get('www-authenticate') ?? undefined);
  }

  async authorityOf(server: RemoteServer, challenge: Challenge, options: DiscoveryOptions = {}): Promise<Authority> {
    const { issuer: presetIssuer, authorizationEndpoint, tokenEndpoint, resource } = server.oauth ?? {};
    const isToldAll = server.type === 'openapi' && (tokenEndpoint ?? presetIssuer) !== undefined;
    const own = isToldAll ? undefined : await this.resourceMetadataOf(server, challenge);
    const listed = own?.authorization_servers ?? [];
    const named = listed.find((one) => one === options.issuer) ?? listed[0];
    const address =
      presetIssuer ?? (tokenEndpoint ? new URL(tokenEndpoint).origin : (named ?? new URL(server.url).origin));

    const published = tokenEndpoint && !presetIssuer ? undefined : await this.metadataAt(address, server);
    const isGuess = !published && !tokenEndpoint;
    if (isGuess && (!options.mayGuess || presetIssuer || own || challenge.resourceMetadataUrl))
      throw new NoAuthority(noMetadataAt(address));
    const found = isGuess ? defaultsAt(address) : published;
    const metadata = {
      issuer: address,
      response_types_supported: ['code'],
      ...found,
      authorization_endpoint: authorizationEndpoint ?? found?.authorization_endpoint ?? '',
      token_endpoint: tokenEndpoint ?? found?.token_endpoint ?? '',
    };
    return {
      issuer: metadata.issuer,
      metadata,
      resource:
        resource === NO_RESOURCE
          ? undefined
          : (resource ?? own?.resource ?? (isToldAll ? undefined : canonicalUrlOf(server))),
      scopes: own?.scopes_supported,
      isGuess,
    };
  }

  /** Nothing for a server of revision 2025-03-26, which has none. */
  private async resourceMetadataOf(
    server: RemoteServer,
    { resourceMetadataUrl }: Challenge,
  ): Promise<OAuthProtectedResourceMetadata | undefined> {
    const { discoverOAuthProtectedResourceMetadata, checkResourceAllowed } = await sdk();
    const { issuer, tokenEndpoint, resource } = server.oauth ?? {};
    const url = canonicalUrlOf(server);
    const fetchFn = this.fetches.trusting(...trustedBy(server));
    const own = await discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl }, fetchFn).catch(
      (error: unknown) => {
        // An outage must not pass for a move to another issuer.
        const isUnread = error instanceof TypeError || PASSING_FAULT.test((error as Error).message);
        if (isUnread && !issuer && !tokenEndpoint) throw error;
        return undefined;
      },
    );
    // GitHub's ends with a slash, which its users' addresses often lack.
    const requestedResource = url.replace(/\/?$/, '/');
    if (!own || resource || checkResourceAllowed({ requestedResource, configuredResource: own.resource })) return own;
    throw new Error(
      `the server's metadata is for another resource, ${own.resource}. If that is right, an admin can put it in "oauth.resource"`,
    );
  }

  /** An admin who names the issuer vouches for its metadata. Atlassian's and Entra ID's can name another issuer. */
  private async metadataAt(address: string, server: RemoteServer): Promise<AuthorizationServerMetadata | undefined> {
    const { discoverAuthorizationServerMetadata, IssuerMismatchError } = await sdk();
    const fetchFn = this.fetches.trusting(...trustedBy(server));
    const skipIssuerValidation = server.oauth?.issuer !== undefined;
    return discoverAuthorizationServerMetadata(address, { fetchFn, skipIssuerValidation }).catch((error: unknown) => {
      if (!(error instanceof IssuerMismatchError)) throw error;
      throw new Error(
        `the metadata of ${address} is that of another issuer, ${String(error.received)}. An admin who trusts it can set "oauth.issuer" to ${address}`,
      );
    });
  }
}
