import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { Provider } from 'oidc-provider';
import { createMemoryAdapter } from 'oidc-provider/lib/adapters/memory_adapter.js';
import { serve } from '../loopback.ts';

const LOGIN_PAGE = `<!doctype html><html lang="en"><title>Company sign-in</title><link rel="icon" href="data:,">
<main><h1>Company sign-in</h1><form method="post"><label>Account <input name="account"></label><button>Continue</button></form></main>`;

/**
 * A real OpenID provider on loopback, for single sign-on and as the authorization server of servers. `people` holds
 * each one's claims by subject, and may be changed. It asks who signs in each time, and takes their word for it.
 */
export async function startProvider(people: Record<string, object> = {}) {
  const { url, close } = await serve((request, response) => void answer(request, response));
  const { privateKey } = await generateKeyPair('RS256', { extractable: true });
  const state = {
    tokenSeconds: 3600,
    /** The `grant_type` of each token request, and `revocation` for each of those. */
    requests: [] as string[],
    /** Every access and refresh token that it has issued. */
    tokens: [] as string[],
    grantIds: [] as string[],
    isDown: false,
    /** Changes the answer to a token request. */
    tamper: undefined,
  };
  const provider = new Provider(url, {
    adapter: createMemoryAdapter(),
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: 'only' }] },
    cookies: {
      keys: [randomUUID()],
      names: { session: 'company', interaction: 'company_step', resume: 'company_resume' },
    },
    claims: { openid: ['sub', 'oid'], profile: ['preferred_username', 'groups', '_claim_names'], email: ['email'] },
    scopes: ['openid', 'offline_access', 'read', 'write'],
    findAccount: (_context, sub) => people[sub] && { accountId: sub, claims: () => ({ ...people[sub], sub }) },
    issueRefreshToken: (_context, client) => client.grantTypeAllowed('refresh_token'),
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    clientBasedCORS: () => false,
    extraTokenClaims: (_context, { accountId }) => ({ groups: people[accountId]?.groups }),
    renderError: (context, fault) => void (context.body = JSON.stringify(fault)),
    ttl: {
      ...Object.fromEntries(['Grant', 'IdToken', 'Interaction', 'RefreshToken', 'Session'].map((kind) => [kind, 3600])),
      AccessToken: () => state.tokenSeconds,
      ClientCredentials: () => state.tokenSeconds,
    },
    features: {
      devInteractions: { enabled: false },
      rpInitiatedLogout: { enabled: false },
      registration: { enabled: true },
      revocation: { enabled: true, allowedPolicy: () => true },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        useGrantedResource: () => true,
        getResourceServerInfo: (_context, audience) => ({ audience, scope: 'read write', accessTokenFormat: 'jwt' }),
      },
    },
  });
  provider.use(async (context, next) => {
    await next();
    if (context.oidc?.route === 'revocation') state.requests.push('revocation');
    if (context.oidc?.route !== 'token') return;
    state.requests.push(context.oidc.params.grant_type);
    state.tokens.push(...[context.body.access_token, context.body.refresh_token].filter(Boolean));
    if (state.tamper) context.body = await state.tamper(context.body);
  });
  const callback = provider.callback();

  async function answer(request, response) {
    if (state.isDown) return response.writeHead(503).end();
    // With no session, one browser can be one person after another.
    request.headers.cookie = request.headers.cookie?.replace(/company(\.\w+)*=[^;]*;?/g, '');
    if (!request.url.startsWith('/interaction/')) return callback(request, response);
    if (request.method === 'GET') return response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_PAGE);
    const accountId = new URLSearchParams(await text(request)).get('account');
    if (!people[accountId]) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope ?? '');
    if (params.resource) grant.addResourceScope(params.resource, params.scope ?? '');
    const grantId = await grant.save();
    state.grantIds.push(grantId);
    return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId } });
  }

  /** Registers a client, as an admin of the provider would, who may choose its secret. */
  async function register(metadata: object, secret?: string) {
    const response = await fetch(`${url}/reg`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(metadata),
    });
    const client = await response.json();
    if (!response.ok) throw new Error(JSON.stringify(client));
    if (secret) await provider.Client.adapter.upsert(client.client_id, { ...client, client_secret: secret });
    return { clientId: client.client_id, clientSecret: secret ?? client.client_secret };
  }

  return Object.assign(state, {
    url,
    close,
    people,
    register,

    /** The settings with which the hub at this address signs its users in here. */
    async ssoSettingsFor(hubUrl: string) {
      const { clientId, clientSecret } = await register({ redirect_uris: [`${hubUrl}/sign-in/callback`] });
      return {
        'sso.enabled': true,
        'sso.name': 'Company',
        'sso.issuer': url,
        'sso.clientId': clientId,
        'sso.clientSecret': clientSecret,
        'sso.createUsers': true,
      };
    },

    /** A JWT under its key, with whatever claims. */
    sign: (claims: object, key = privateKey) =>
      new SignJWT({ iss: url, exp: Math.floor(Date.now() / 1000) + 600, ...claims })
        .setProtectedHeader({ alg: 'RS256', kid: 'only' })
        .sign(key),

    /** Every refresh token stops working. */
    async endGrants() {
      for (const id of state.grantIds) await (await provider.Grant.find(id))?.destroy();
    },
  });
}
