import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

/** What an SDK client keeps between its steps. It serves both generations of the SDK. */
export function oauthMemory(redirectUrl: string, more = {}) {
  const kept = {
    client: undefined,
    tokens: undefined,
    verifier: '',
    page: undefined as URL | undefined,
    discovery: undefined,
  };
  return {
    kept,
    redirectUrl,
    clientMetadata: {
      client_name: 'Desk assistant',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_method: 'none',
    },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (page) => void (kept.page = page),
    ...more,
  };
}

/** Connects the SDK's client, which is given only the URL. `browse` opens its page, and gives the address that ends on. */
export async function connectByOAuth(
  url: string,
  memory: ReturnType<typeof oauthMemory>,
  browse: (page: URL) => Promise<URL>,
) {
  const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider: memory });
  const first = transport();
  const refusal = await new Client({ name: 'desk', version: '1' }).connect(first).catch((error) => error);
  if (!(refusal instanceof UnauthorizedError)) throw refusal ?? new Error('The client was let in with no token.');
  const answer = await browse(memory.kept.page);
  if (!answer.searchParams.has('code')) throw new Error(`The client was sent no code: ${answer.search}`);
  await first.finishAuth(answer.searchParams.get('code'));
  const client = new Client({ name: 'desk', version: '1' });
  await client.connect(transport());
  return client;
}
