import { createPrivateKey } from 'node:crypto';
import type { AddClientAuthentication, OAuthClientInformationMixed, OAuthTokens } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { basicOf, setBasic } from '../basic-authentication.ts';
import { BoundedFetch } from '../fetch/bounded-fetch.ts';
import { sdk, SignInNeeded, type Authority, type Grant } from './grant.ts';
import { trustedBy, type RemoteServer } from './remote-server.ts';

const ALGORITHMS: Record<string, string> = { prime256v1: 'ES256', secp384r1: 'ES384', secp521r1: 'ES512' };
/** Trying again would not help. GitHub has a word of its own. */
const FINAL_ERRORS = ['invalid_grant', 'bad_refresh_token', 'invalid_scope', 'access_denied'];
/** Entra ID answers so when it is not told the scope again. Others refuse a scope, or say this of a dead token. */
const REQUEST_ERRORS = ['invalid_request', 'invalid_target'];
const CLIENT_ERRORS = ['invalid_client', 'unauthorized_client', ...REQUEST_ERRORS];

export type Terms = Pick<Grant, 'authority' | 'client' | 'scope'>;

/** GitHub puts commas between them. */
const scopeOf = ({ scope }: OAuthTokens, asked: string | undefined): string | undefined =>
  asked?.includes(',') ? (scope ?? asked) : (scope?.replace(/, ?/g, ' ') ?? asked);

function grantOf(tokens: OAuthTokens, { authority, client, scope }: Terms, serial: number): Grant {
  const { access_token: accessToken, refresh_token: refreshToken, expires_in: seconds } = tokens;
  if (!/^[!-~]+$/.test(accessToken)) throw new Error('the access token does not fit in a header');
  const obtainedAt = Date.now();
  const expiresAt = seconds ? obtainedAt + 1000 * seconds : undefined;
  return { authority, client, scope: scopeOf(tokens, scope), accessToken, refreshToken, obtainedAt, expiresAt, serial };
}

async function byKey(clientId: string, pem: string): Promise<AddClientAuthentication> {
  const key = createPrivateKey(pem);
  return (await sdk()).createPrivateKeyJwtAuth({
    issuer: clientId,
    subject: clientId,
    privateKey: key.export({ format: 'jwk' }),
    alg: ALGORITHMS[key.asymmetricKeyDetails?.namedCurve ?? ''] ?? 'RS256',
  });
}

/** Nothing where the SDK's own way will do. */
async function bySecret(
  client: OAuthClientInformationMixed,
  { token_endpoint_auth_methods_supported: methods = [] }: Authority['metadata'],
): Promise<AddClientAuthentication | undefined> {
  const { client_id: id, client_secret: secret } = client;
  const isBasic = (await sdk()).selectClientAuthMethod(client, methods) === 'client_secret_basic';
  return isBasic && secret ? (headers) => setBasic(headers, id, secret) : undefined;
}

/** The requests by which the hub gets and gives up tokens. */
@Injectable()
export class TokenEndpoint {
  constructor(private readonly fetches: BoundedFetch) {}

  async exchange(
    server: RemoteServer,
    terms: Terms,
    code: { authorizationCode: string; codeVerifier: string; redirectUri: string; iss: string | undefined },
  ): Promise<Grant> {
    const options = { ...(await this.optionsFor(server, terms)), ...code };
    return grantOf(await (await sdk()).exchangeAuthorization(terms.authority.issuer, options), terms, 0);
  }

  async refresh(server: RemoteServer, grant: Grant): Promise<Grant> {
    const { authority, client, refreshToken, scope, serial } = grant;
    if (!refreshToken) throw new SignInNeeded('the token has run out, and there is none to renew it with');
    const { refreshAuthorization, OAuthError } = await sdk();
    try {
      const options = { ...(await this.optionsFor(server, grant)), refreshToken };
      const tokens = await refreshAuthorization(authority.issuer, options).catch((error: unknown) => {
        if (!scope || !(error instanceof OAuthError) || !REQUEST_ERRORS.includes(error.code)) throw error;
        return refreshAuthorization(authority.issuer, { ...options, scope });
      });
      return grantOf(tokens, grant, serial + 1);
    } catch (error) {
      // An admin can mend a preset client, and its users then need do nothing.
      const final = client.client_id === server.oauth?.clientId ? FINAL_ERRORS : [...FINAL_ERRORS, ...CLIENT_ERRORS];
      if (error instanceof OAuthError && final.includes(error.code))
        throw new SignInNeeded(`${authority.issuer} does not renew the token (${error.code})`);
      throw error;
    }
  }

  async forClient(server: RemoteServer, terms: Terms, serial: number): Promise<Grant> {
    const { clientInformation, addClientAuthentication, ...options } = await this.optionsFor(server, terms);
    const { fetchToken, ClientCredentialsProvider } = await sdk();
    const { issuer } = terms.authority;
    const { client_id: clientId, client_secret: clientSecret = '' } = clientInformation;
    const provider = Object.assign(new ClientCredentialsProvider({ clientId, clientSecret, expectedIssuer: issuer }), {
      addClientAuthentication,
    });
    return grantOf(await fetchToken(provider, issuer, { ...options, scope: terms.scope }), terms, serial);
  }

  /** RFC 7009, which the SDK lacks. */
  async revoke(server: RemoteServer, grant: Grant): Promise<void> {
    const { metadata, clientInformation, addClientAuthentication, fetchFn } = await this.optionsFor(server, grant);
    if (!('revocation_endpoint' in metadata) || typeof metadata.revocation_endpoint !== 'string') return;
    const [{ selectClientAuthMethod }, openid] = await Promise.all([sdk(), import('openid-client')]);
    const method = selectClientAuthMethod(clientInformation, metadata.token_endpoint_auth_methods_supported ?? []);
    const ways = {
      client_secret_basic: basicOf,
      client_secret_post: openid.ClientSecretPost,
      none: openid.None,
    };
    const authenticate = ways[method](clientInformation.client_secret);
    const { issuer, revocation_endpoint } = metadata;
    const configuration = new openid.Configuration(
      { issuer, revocation_endpoint },
      clientInformation.client_id,
      undefined,
      authenticate,
    );
    configuration[openid.customFetch] = fetchFn;
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Tokens come over http only from this machine.
    if (metadata.token_endpoint.startsWith('http:')) openid.allowInsecureRequests(configuration);
    const assertion = new URLSearchParams();
    await addClientAuthentication?.(new Headers(), assertion, revocation_endpoint, metadata);
    await openid.tokenRevocation(configuration, grant.refreshToken ?? grant.accessToken, assertion);
  }

  private async optionsFor(server: RemoteServer, { authority: { metadata, resource }, client }: Terms) {
    const { client_id: id } = client;
    const { clientSecret, privateKey } = id === server.oauth?.clientId ? server.oauth : {};
    const clientInformation = { ...client, ...(clientSecret && { client_secret: clientSecret }) };
    return {
      metadata,
      resource,
      clientInformation,
      addClientAuthentication: await (privateKey === undefined
        ? bySecret(clientInformation, metadata)
        : byKey(id, privateKey)),
      fetchFn: this.fetches.trusting(...trustedBy(server)),
    };
  }
}
