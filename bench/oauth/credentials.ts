// The three kinds of credential, each got from a running hub as a user would get it. All reach the same tools.
import { hash, randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { newSurfer } from '../../test/support/identity/surfer.ts';

export const ADMIN_PASSWORD = 'the-password-of-the-benchmark';

const COUNT = 10;
const BACK = 'http://127.0.0.1:1/back';
const JSON_TYPE = { 'content-type': 'application/json' };
/** With as many, a token has the 1.5 kB that is usual for a company's. */
const GROUPS = Array.from({ length: 16 }, () => randomUUID());

type Fields = Record<string, string>;
/** Takes the address of the hub's endpoint. */
export type Obtain = (endpoint: URL) => Promise<string[]>;

const times = (obtain: (at: number) => Promise<string | undefined>): Promise<string[]> =>
  Promise.all(Array.from({ length: COUNT }, async (_, at) => (await obtain(at)) ?? ''));

async function fieldsOf(answer: Promise<Response>): Promise<Fields> {
  const response = await answer;
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as Fields;
}

async function adminAt({ origin }: URL) {
  const headers: Fields = { ...JSON_TYPE };
  const send = (
    method: string,
    path: string,
    body: object,
    request: (url: string, init: RequestInit) => Promise<Response> = fetch,
  ) => fieldsOf(request(`${origin}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) }));
  const { token } = await send('POST', 'auth/login', { username: 'admin', password: ADMIN_PASSWORD });
  headers.authorization = `Bearer ${token}`;
  return send;
}

export const keys: Obtain = async (endpoint) => {
  const admin = await adminAt(endpoint);
  return times(
    async () => (await admin('POST', 'keys', { name: randomUUID(), owner: 'admin', grant: { all: true } })).token,
  );
};

export const hubTokens: Obtain = async (endpoint) => {
  const admin = await adminAt(endpoint);
  await admin('PATCH', 'settings', { 'oauthServer.enabled': true });
  const oauth = `${endpoint.origin}/oauth`;
  return times(async () => {
    const metadata = JSON.stringify({ redirect_uris: [BACK], token_endpoint_auth_method: 'none' });
    const client = await fieldsOf(fetch(`${oauth}/register`, { method: 'POST', headers: JSON_TYPE, body: metadata }));
    const common = { client_id: client.client_id ?? '', redirect_uri: BACK, resource: endpoint.href };
    const verifier = randomBytes(32).toString('base64url');
    const challenge = { code_challenge: hash('sha256', verifier, 'base64url'), code_challenge_method: 'S256' };
    const query = new URLSearchParams({ ...common, ...challenge, response_type: 'code' });

    const { follow, request } = newSurfer();
    const page = await follow(`${oauth}/authorize?${query.toString()}`, /\/consent\/[^/]+$/);
    const { url = '' } = await admin('POST', page.pathname.replace('/consent/', 'consents/'), { allow: true }, request);
    const code = (await follow(url, /\/back$/)).searchParams.get('code') ?? '';
    const body = new URLSearchParams({ ...common, grant_type: 'authorization_code', code, code_verifier: verifier });
    return (await fieldsOf(fetch(`${oauth}/token`, { method: 'POST', body }))).access_token;
  });
};

/** From an issuer on loopback that lasts as long as this process. */
export const companyTokens: Obtain = async (endpoint) => {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const keySet = { keys: [await exportJWK(publicKey)] };
  const server = createServer(({ url }, response) => {
    response.writeHead(200, JSON_TYPE).end(JSON.stringify(url === '/keys' ? keySet : metadata));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const metadata = {
    issuer,
    jwks_uri: `${issuer}/keys`,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    response_types_supported: ['code'],
  };

  const admin = await adminAt(endpoint);
  await admin('PATCH', 'settings', { 'tokenIssuer.enabled': true, 'tokenIssuer.issuer': issuer });
  await admin('POST', 'teams', { name: 'staff', providerGroups: GROUPS.slice(0, 1), grant: { all: true } });
  return times(() =>
    new SignJWT({ iss: issuer, sub: randomUUID(), aud: endpoint.href, groups: GROUPS })
      .setProtectedHeader({ alg: 'RS256' })
      .setExpirationTime('1h')
      .sign(privateKey),
  );
};
