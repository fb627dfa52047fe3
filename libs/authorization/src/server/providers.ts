import { unescape } from 'node:querystring';
import { Injectable } from '@nestjs/common';
import { RosterService } from '@toolway/auth';
import { AuditTrail } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import { Environment, Logger } from '@toolway/environment';
import { BoundedFetch, PAGE_HEADERS, plainPage, type Fetch } from '@toolway/oauth';
import { API_ROOT } from '@toolway/rest';
import { SettingsService } from '@toolway/settings';
import type { FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { Configuration, errors, KoaContextWithOIDC, Provider } from 'oidc-provider';
import { Authorizations } from '../authorizations/authorizations.ts';
import { acceptedMetadata } from '../clients/client-metadata.ts';
import { OAuthClients } from '../clients/clients.ts';
import { endpointPathIn, namesNoEndpoint, SCOPE } from '../resource.ts';
import { ALGORITHM, GRANT_CLAIM, HubTokens } from '../tokens/hub-tokens.ts';
import { Adapters } from './adapters.ts';
import { loadEngine } from './load-engine.ts';
import { auditProvider } from './provider-audit.ts';
import { signingKeyFrom } from './signing-key.ts';

export const ROUTES = {
  authorization: '/oauth/authorize',
  token: '/oauth/token',
  registration: '/oauth/register',
  revocation: '/oauth/revoke',
  jwks: '/oauth/jwks',
};

const CODE_LIFETIME_S = 300;
const CONSENT_LIFETIME_S = 900;
const MAX_ASSERTION_S = 3900;
const OFF = { enabled: false };

/** A client's metadata document counts as its registration would. */
const readingDocuments =
  (fetch: Fetch): Fetch =>
  async (address, init) => {
    // An open redirect on a client's site would let others speak in its name.
    const response = await fetch(address, { ...init, redirect: 'error' });
    const document = (await response
      .clone()
      .json()
      .catch(() => undefined)) as Record<string, unknown> | null | undefined;
    if (document?.client_id === undefined || 'client_secret' in document) return response;
    return Response.json(
      { token_endpoint_auth_method: 'none', ...acceptedMetadata(document) },
      { status: response.status, headers: { 'cache-control': response.headers.get('cache-control') ?? '' } },
    );
  };

/** A client keeps an id that the hub has dropped, and would only come back with it. */
const FOR_UNKNOWN_CLIENT =
  'Have the client forget its sign-in to this hub, and connect again. If that fails too, an admin finds the cause in the audit.';

function showError(
  context: KoaContextWithOIDC,
  cause: string,
  remedy = 'Go back to the client, and connect again.',
): void {
  context.set(PAGE_HEADERS);
  context.body = plainPage('The client cannot sign in', `${cause}. ${remedy}`);
}

/** The authorization server's engine, for each address that the hub is known by. With PUBLIC_URL there is one. */
@Injectable()
export class Providers {
  private readonly providers = new LRUCache<string, Provider, string>({
    max: 8,
    fetchMethod: (_key, _stale, { context }) => this.create(context),
  });

  constructor(
    private readonly adapters: Adapters,
    private readonly authorizations: Authorizations,
    private readonly clients: OAuthClients,
    private readonly tokens: HubTokens,
    private readonly roster: RosterService,
    private readonly fetches: BoundedFetch,
    private readonly settings: SettingsService,
    private readonly secrets: Secrets,
    private readonly trail: AuditTrail,
    private readonly environment: Environment,
    private readonly logger: Logger,
  ) {}

  for(request: FastifyRequest): Promise<Provider> {
    const address = this.environment.addressFor(request);
    const { 'oauthServer.dynamicRegistration': registers, 'oauthServer.metadataDocuments': reads } =
      this.settings.current;
    return this.providers.forceFetch([address, registers, reads, this.secrets.keyId].join(), { context: address });
  }

  private async create(address: string): Promise<Provider> {
    const { Provider, errors: faults } = await loadEngine(this.logger);
    const provider = new Provider(address, this.configurationAt(address, faults));
    // `AuthorizationServer` sets the forwarded headers itself.
    provider.proxy = true;
    provider.on('server_error', (_context, error) =>
      this.logger.error({ err: error }, 'The authorization server failed on a request'),
    );
    auditProvider(provider, this.trail);
    provider.use(async (context: KoaContextWithOIDC, next) => {
      await next();
      if (context.path.startsWith('/.well-known/'))
        Object.assign(context.body as object, { scopes_supported: [SCOPE], response_modes_supported: ['query'] });
      // The cookie that ties a consent to this browser is for the API's route, and the page is the console's.
      const { location = '' } = context.response.headers;
      if (context.path !== ROUTES.authorization || context.status >= 400) return;
      const consents = `${address}/${API_ROOT}/consents/`;
      if (location.startsWith(consents)) context.redirect(`${address}/consent/${location.slice(consents.length)}`);
      else await this.keepErrorHere(context);
    });
    return provider;
  }

  /** Anyone can register any site, and a faulty request would take a browser there with no question (RFC 9700, 4.11.2). */
  private async keepErrorHere(context: KoaContextWithOIDC): Promise<void> {
    const { client, params } = context.oidc;
    if (!/^https:/i.test(String(params?.redirect_uri)) || (await this.clients.find(client?.clientId ?? ''))?.isPreset)
      return;
    const cause =
      /[?#&]error_description=([^&]*)/.exec(context.response.headers.location ?? '')?.[1] ?? 'the request is not valid';
    context.remove('location');
    context.status = 400;
    showError(context, unescape(cause.replaceAll('+', ' ')));
  }

  private configurationAt(address: string, faults: typeof errors): Configuration {
    const settings = () => this.settings.current;
    const seconds = (ms: number): number => Math.ceil(ms / 1000);
    return {
      adapter: (model) => this.adapters.of(model, faults),
      routes: ROUTES,
      scopes: [],
      responseTypes: ['code'],
      pkce: { required: () => true },
      clientAuthMethods: ['none', 'client_secret_basic', 'client_secret_post', 'private_key_jwt'],
      clientDefaults: { id_token_signed_response_alg: 'EdDSA' },
      // The hub's own policy on origins has been applied.
      clientBasedCORS: () => true,
      jwks: { keys: [signingKeyFrom(this.secrets.deriveKey('openid metadata'))] },
      cookies: { keys: [this.secrets.deriveKey('consent cookies').toString('hex')] },
      fetch: readingDocuments(this.fetches.trusting()),
      interactions: { url: (_context, { uid }) => `${address}/${API_ROOT}/consents/${uid}` },
      findAccount: (_context, accountId) =>
        this.roster.current.user(accountId)?.enabled ? { accountId, claims: () => ({ sub: accountId }) } : undefined,
      // Each assertion is remembered until it expires.
      assertJwtClientAuthClaimsAndHeader: (_context, { exp }) => {
        if (Number(exp) > Date.now() / 1000 + MAX_ASSERTION_S)
          throw new faults.InvalidClientAuth('the assertion lasts over an hour');
        return Promise.resolve();
      },
      expiresWithSession: () => false,
      issueRefreshToken: (_context, client) => client.grantTypeAllowed('refresh_token'),
      rotateRefreshToken: true,
      extraTokenClaims: async (_context, token) => {
        const grantId = 'grantId' in token ? token.grantId : '';
        await this.authorizations.prolong(grantId);
        return { [GRANT_CLAIM]: grantId };
      },
      ttl: {
        AccessToken: () => seconds(settings()['oauthServer.accessTokenLifetimeMs']),
        RefreshToken: () => seconds(settings()['oauthServer.refreshTokenLifetimeMs']),
        AuthorizationCode: CODE_LIFETIME_S,
        Interaction: CONSENT_LIFETIME_S,
        Session: CONSENT_LIFETIME_S,
      },
      renderError: (context, { error, error_description: description }) =>
        showError(context, description ?? error, error === 'invalid_client' ? FOR_UNKNOWN_CLIENT : undefined),
      features: {
        devInteractions: OFF,
        dPoP: OFF,
        pushedAuthorizationRequests: OFF,
        rpInitiatedLogout: OFF,
        userinfo: OFF,
        registration: { enabled: settings()['oauthServer.dynamicRegistration'], issueRegistrationAccessToken: false },
        clientIdMetadataDocument: { enabled: settings()['oauthServer.metadataDocuments'], ack: 'draft-03' },
        revocation: { enabled: true, allowedPolicy: (_context, client, token) => client.clientId === token.clientId },
        resourceIndicators: {
          defaultResource: () => address,
          useGrantedResource: () => true,
          getResourceServerInfo: (_context, resource) => {
            const isKnown = endpointPathIn(resource, address) !== undefined || namesNoEndpoint(resource, address);
            if (!isKnown || /\p{Cc}/u.test(resource)) {
              throw new faults.InvalidTarget(`the resource must be an endpoint below ${address}/mcp`);
            }
            return {
              scope: SCOPE,
              audience: resource,
              accessTokenFormat: 'jwt',
              jwt: { sign: { alg: ALGORITHM, key: this.tokens.key } },
            };
          },
        },
      },
    };
  }
}
