import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { SettingsService } from '@toolway/settings';
import { LRUCache } from 'lru-cache';
import type { ClientAuth, Configuration } from 'openid-client';
import { basicOf } from '../basic-authentication.ts';
import { claimAt, type Claims } from '../claims.ts';
import { explain } from '../explain.ts';
import { BoundedFetch } from '../fetch/bounded-fetch.ts';

const REDISCOVER_MS = 600_000;

/** What binds the provider's answer to the request that the hub has made. */
export interface Binding {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
  readonly redirectUri: string;
}

/** Loaded at the first use, so that a hub without single sign-on does not pay for it. */
const library = () => import('openid-client');

/** A provider refuses a client with a 401, whose challenge may say nothing, or else in its body (RFC 6749, 5.2). */
function blameClient(error: unknown): never {
  const { status, error: code } = error as { status?: unknown; error?: unknown };
  if (status !== 401 && code !== 'invalid_client') throw error;
  throw new Error(
    `the provider refuses the hub's client (${explain(error)}). Check the settings sso.clientId and sso.clientSecret`,
  );
}

/** The hub as a client of the OpenID provider. */
@Injectable()
export class RelyingParty {
  /** By the settings that they were made from. */
  private readonly configurations = new LRUCache<string, Configuration>({
    max: 1,
    ttl: REDISCOVER_MS,
    fetchMethod: (key) => this.discover(...(JSON.parse(key) as [string, string, string])),
  });

  constructor(
    private readonly settings: SettingsService,
    private readonly fetches: BoundedFetch,
  ) {}

  async authorizationUrl({ state, nonce, verifier, redirectUri }: Binding): Promise<string> {
    const { buildAuthorizationUrl, calculatePKCECodeChallenge } = await library();
    const { 'sso.scopes': scopes, 'sso.prompt': prompt } = this.settings.current;
    return buildAuthorizationUrl(await this.configuration(), {
      redirect_uri: redirectUri,
      scope: [...new Set(['openid', ...scopes])].join(' '),
      state,
      nonce,
      code_challenge: await calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      ...(prompt && { prompt }),
    }).href;
  }

  /** Exchanges the code in the provider's answer. Rejects unless that answer and the ID token pass every check. */
  async claimsFrom(query: string, { state, nonce, verifier, redirectUri }: Binding): Promise<Claims & { iss: string }> {
    const { authorizationCodeGrant, fetchUserInfo } = await library();
    const configuration = await this.configuration();
    const callback = Object.assign(new URL(redirectUri), { search: query });
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await authorizationCodeGrant(configuration, callback, checks).catch(blameClient);
    const claims = tokens.claims();
    if (!claims) throw new Error('the provider has sent no ID token');

    // Some providers keep the ID token small, and tell the rest when asked.
    const { 'sso.usernameClaim': username, 'sso.groupsClaim': groups } = this.settings.current;
    const isWhole = [username, groups].every((name) => claimAt(claims, name) !== undefined);
    if (isWhole || !configuration.serverMetadata().userinfo_endpoint) return claims;
    return { ...(await fetchUserInfo(configuration, tokens.access_token, claims.sub)), ...claims };
  }

  private configuration(): Promise<Configuration> {
    const { 'sso.issuer': issuer, 'sso.clientId': id, 'sso.clientSecret': secret } = this.settings.current;
    if (!issuer || !id)
      throw new HubError('wrong_state', 'Single sign-on needs the settings sso.issuer and sso.clientId.');
    return this.configurations.forceFetch(JSON.stringify([issuer, id, secret]));
  }

  private async discover(issuer: string, clientId: string, secret: string): Promise<Configuration> {
    const client = await library();
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- The setting allows http only on this machine.
    const overHttp = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
    const [basic, post] = secret ? [basicOf(secret), client.ClientSecretPost(secret)] : [];
    const authenticate: ClientAuth = (server, ...request) => {
      const takesBasic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
      ((takesBasic ? basic : post) ?? client.None())(server, ...request);
    };
    try {
      return await client.discovery(new URL(issuer), clientId, undefined, authenticate, {
        [client.customFetch]: this.fetches.trusting(issuer),
        // Without this, the signature of an ID token that comes straight from the provider is not checked.
        execute: [client.enableNonRepudiationChecks, ...overHttp],
      });
    } catch (error) {
      throw new HubError(
        'provider_failed',
        `The identity provider cannot be used: ${explain(error)}. Check the setting sso.issuer.`,
      );
    }
  }
}
