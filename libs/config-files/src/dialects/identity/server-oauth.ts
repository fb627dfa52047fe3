import { isLoopback } from '@toolway/auth';
import type { ServerFields } from '../../applied-content.ts';
import type { Item } from '../../item.ts';
import type { Habits } from '../habits.ts';
import { readStated } from '../read-stated.ts';
import { hasAny } from '../shapes.ts';
import { issuerOf } from './issuer.ts';
import { readScopes } from './scopes.ts';

export type StatedOAuth = NonNullable<Exclude<ServerFields['connection'], { type: 'stdio' | 'library' }>['oauth']>;

export const REGISTER_REDIRECT =
  "works only if its authorization server allows it the hub's redirect address, which ends in /oauth/callback.";

const SIGN_IN_STATE = ['accessToken', 'refreshToken', 'pendingAuthorization'];
const CALLBACK_PORTS = ['callbackPort', 'callback_port', 'redirect_port'];
/** Neither MCPHub nor the hub writes these, so they tell a client's entry that was pasted into our file. */
const CLIENT_KEYS = ['enabled', 'authorizationUrl', 'tokenUrl', 'scope', 'client_id', 'CLIENT_ID', ...CALLBACK_PORTS];
const OWN_CALLBACK = "is where that client listens, and is left out: the hub's own redirect address is used.";

/** A remote server's `oauth`, in our spelling, in MCPHub's, and in those of clients. */
export function readOAuth(entry: Item, { isClient = false }: Habits): StatedOAuth | undefined {
  // Gemini CLI's name for the usual way. Its others use the credentials of Google's own tools.
  if (entry.peek('authProviderType')?.content === 'dynamic_discovery') entry.get('authProviderType');
  // Hermes says so beside its `oauth`.
  const isAsked = entry.peek('auth')?.content === 'oauth' && !entry.get('auth').isUnset;
  const source = hasAny(entry.peek('auth'), 'CLIENT_ID') ? entry.get('oauth', 'auth') : entry.get('oauth');
  if (source.content === false || source.get('enabled').boolean() === false) return void source.dismiss();
  // Codex has these two in the entry itself.
  const [scopes, resource] = [entry.get('scopes'), entry.get('oauth_resource')];
  if (!isAsked && [source, scopes, resource].every(({ isUnset }) => isUnset)) return undefined;

  for (const key of SIGN_IN_STATE) {
    source
      .get(key)
      .remark('is never imported. Connect the server again, in the console or with `toolway servers connect`.');
  }
  const isClients = isClient || hasAny(source, ...CLIENT_KEYS);
  const registration = readRegistration(source.get('dynamicRegistration'));
  const stated = {
    ...readClient(source, isClients),
    scopes: readScopes(source.get('scopes', 'scope')) ?? readScopes(scopes) ?? registration.scopes,
    issuer: source.get('issuer').text() ?? registration.issuer ?? readIssuer(source.get('authServerMetadataUrl')),
    authorizationEndpoint: source.get('authorizationEndpoint', 'authorizationUrl').text(),
    tokenEndpoint: source.get('tokenEndpoint', 'tokenUrl').text(),
    redirectUri: readRedirect(source, isClients),
    resource: source.get('resource').text() ?? resource.text(),
  };
  return Object.fromEntries(Object.entries(stated).filter(([, value]) => value !== undefined));
}

function readClient(source: Item, isClients: boolean): StatedOAuth {
  const id = source.get('clientId', 'client_id', 'CLIENT_ID');
  const secret = source.get('clientSecret', 'client_secret', 'CLIENT_SECRET');
  const client: StatedOAuth = {
    ...readStated(source, ['grant']),
    clientId: id.text(),
    clientSecret: secret.text(),
    privateKey: source.get('privateKey').text(),
  };
  // The schema says the same, but can point only at a key that the file has.
  const hasProof = (client.clientSecret ?? client.privateKey) !== undefined;
  if (hasProof && id.isUnset) throw id.fault('is required with a secret or a key');
  if (client.grant !== 'client_credentials') {
    if (isClients) id.remark(REGISTER_REDIRECT);
  } else if (!hasProof) throw secret.fault('is required for client credentials, unless there is a "privateKey"');
  return client;
}

/** MCPHub's. The hub registers itself whenever it has no client, so `enabled` says nothing more. */
function readRegistration(registration: Item): Pick<StatedOAuth, 'issuer' | 'scopes'> {
  registration.get('enabled').boolean();
  for (const key of ['registrationEndpoint', 'initialAccessToken']) {
    registration
      .get(key)
      .remark(
        'is not acted on: the hub registers where the metadata says, with no token. If that is refused, register a client by hand and give its "clientId".',
      );
  }
  return { issuer: registration.get('issuer').text(), scopes: readScopes(registration.get('metadata').get('scope')) };
}

function readIssuer(metadataUrl: Item): string | undefined {
  const issuer = issuerOf(metadataUrl.text() ?? '');
  if (issuer === undefined) metadataUrl.remark('is not acted on, as it tells no issuer. Give "issuer" in its place.');
  return issuer;
}

function readRedirect(source: Item, isClients: boolean): string | undefined {
  source.get('callbackPort', ...CALLBACK_PORTS).remark(OWN_CALLBACK);
  const item = source.get('redirectUri', 'redirect_uri');
  const address = item.text();
  if (address === undefined || !isClients) return address;
  // Gemini CLI's has the same path as the hub's.
  const url = URL.parse(address);
  if (url && /^https?:$/.test(url.protocol) && !isLoopback(url.hostname) && url.pathname.endsWith('/oauth/callback')) {
    return address;
  }
  item.remark(OWN_CALLBACK);
  return undefined;
}
